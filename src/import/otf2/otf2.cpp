#include "import/otf2/otf2.h"

namespace furrow::import {
namespace {

// A chunk's marker and its byte order come first.
bool is_anchor(const std::filesystem::path& /*file*/, std::string_view start) {
  return start.starts_with('\3') && start.size() > 1 &&
         start.substr(2).starts_with(std::string_view("OTF2\0", 5));
}

std::vector<std::filesystem::path> rest_of_archive(const std::filesystem::path& anchor) {
  const std::filesystem::path events = anchor.parent_path() / anchor.stem();
  return {events, events.native() + ".def"};
}

}  // namespace

const Format kOtf2 = {"OTF2", is_anchor, otf2::read_archive, rest_of_archive};

}  // namespace furrow::import
