// Reads an archive's records, one file at a time.
//
// libotf2 trusts its files: a wrong count makes it read past its buffer or ask for any amount of
// memory, and other damage makes it print and abort. So it runs in a child process. If that dies,
// the rest of one file is lost, and another child goes on with the next.
#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "import/otf2/record.h"

namespace furrow::import::otf2 {

class Archive {
 public:
  // A record is valid only during the call. Each file's last is a kEnd.
  using Visitor = std::function<void(const Record&)>;

  // All of these throw an Error if the archive cannot be opened.
  explicit Archive(const std::filesystem::path& anchor);

  void read_definitions(const Visitor& visit);
  void read_events(std::span<const uint64_t> locations, const Visitor& visit) const;

  [[nodiscard]] std::filesystem::path definitions_file() const {
    return std::filesystem::path(anchor_).replace_extension(".def");
  }
  // From the anchor's folder, as "traces/0.evt".
  [[nodiscard]] std::string events_name(uint64_t location) const;
  [[nodiscard]] bool is_by_furrow() const { return creator_ == "Furrow"; }
  // Whether locations have definitions of their own: mappings of ids, and clock offsets.
  [[nodiscard]] bool has_mappings(std::span<const uint64_t> locations) const;

 private:
  std::filesystem::path anchor_;
  std::string creator_;
};

}  // namespace furrow::import::otf2
