// The processes that open one trace together, each to read the events of some streams.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "trace/format/chunk_scanner.h"

namespace furrow::trace {

// As it stands, one process that reads every file. See trace/cluster/shared_trace.h for several.
class Readers {
 public:
  virtual ~Readers() = default;

  [[nodiscard]] virtual size_t count() const { return 1; }
  [[nodiscard]] virtual size_t own() const { return 0; }

  // `at` is the stream's place in the list. Earlier streams have lower readers.
  [[nodiscard]] virtual size_t reader_of(size_t /*at*/) const { return 0; }
  virtual std::unique_ptr<ChunkSource> open(size_t /*at*/, const std::filesystem::path& path) {
    return std::make_unique<ChunkScanner>(path);
  }

  // All readers call these in the same order. Item r goes to reader r, or came from it.
  virtual std::vector<std::string> trade(std::vector<std::string> outgoing) { return outgoing; }
  virtual std::string from_first(std::string bytes) { return bytes; }
};

}  // namespace furrow::trace
