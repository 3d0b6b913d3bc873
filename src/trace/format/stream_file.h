// A stream's bytes. To let old ones be deleted, a stream may go on in parts: the files of a folder
// beside it, each named by the offset at which it starts.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "base/file.h"

namespace furrow::trace {

inline constexpr std::string_view kPartsExtension = ".parts";

std::filesystem::path parts_folder(const std::filesystem::path& stream);
// The stream's own file for offset 0.
std::filesystem::path part_path(const std::filesystem::path& stream, uint64_t offset);

struct Part {
  uint64_t offset = 0;
  uint64_t bytes = 0;

  [[nodiscard]] uint64_t end() const { return offset + bytes; }
};

class StreamFile {
 public:
  StreamFile() = default;
  // Throws an Error if the stream's own file cannot be read.
  explicit StreamFile(std::filesystem::path stream);

  // In order, with the stream's own file first.
  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }

  // As far as the file system's locks tell.
  [[nodiscard]] bool is_being_written() const;

  // Reads no further than the end of a part, and nothing from one that has been deleted.
  [[nodiscard]] size_t read_at(uint64_t offset, std::span<char> buffer);

 private:
  std::filesystem::path stream_;
  std::vector<Part> parts_;
  File file_;
  uint64_t open_offset_ = 0;
};

}  // namespace furrow::trace
