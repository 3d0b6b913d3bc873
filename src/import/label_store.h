#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "import/spool.h"
#include "trace/write/stored_operation.h"

namespace furrow::import {

// An operation and a text, which may have tags. 0 is none.
enum class LabelId : uint64_t {};

// A file may name each of its events anew, so labels go to disk, and only the recent ones are
// recognised. One that comes again after long gets a second id.
class LabelStore {
 public:
  explicit LabelStore(const std::filesystem::path& folder) : file_(folder) {}

  // The operation must outlive the store, and may be null.
  LabelId add(const trace::StoredOperation* operation, std::string_view text);
  [[nodiscard]] trace::StoredLabel get(LabelId id) const;

 private:
  struct Known {
    trace::StoredLabel label;
    LabelId id{};
  };
  struct Header {
    const trace::StoredOperation* operation;
    uint64_t text_bytes;
  };

  void read(uint64_t offset, std::span<char> bytes) const;

  std::unordered_map<uint64_t, Known> recent_;  // by hash
  size_t recent_bytes_ = 0;
  ScratchFile file_;
  std::string unwritten_;
};

}  // namespace furrow::import
