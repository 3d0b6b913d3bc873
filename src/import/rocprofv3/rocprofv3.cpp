#include "import/rocprofv3/rocprofv3.h"

#include "import/rocprofv3/results.h"

namespace furrow::import {
namespace {

constexpr std::string_view kToolKey = "rocprofiler-sdk-tool";

// It is the first key. Another format may have it as the name of an event.
bool recognises_rocprofv3(const std::filesystem::path& /*file*/, std::string_view start) {
  const size_t first = start.find_first_not_of(" \t\r\n\xef\xbb\xbf{\"");
  return first != std::string_view::npos && start.find('{') < first &&
         start.substr(first).starts_with(kToolKey);
}

void read_rocprofv3(const std::filesystem::path& file, Recording& recording) {
  JsonReader json(file, recording);
  const auto read_process = [&] {
    if (!json.enter('{')) return json.skip();
    rocprofv3::Results results(json, recording);
    results.read();
    results.write();
  };
  // Files that were joined with `cat` have several.
  while (json.has_document() && json.enter('{')) {
    while (const std::optional<std::string> key = json.next_key()) {
      if (key != kToolKey) {
        json.skip();
      } else if (json.enter('[')) {
        while (json.has_element()) read_process();
      } else {
        read_process();
      }
    }
  }
  json.report();
}

}  // namespace

const Format kRocprofv3Json = {"rocprofv3's JSON", recognises_rocprofv3, read_rocprofv3};

}  // namespace furrow::import
