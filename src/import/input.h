#pragma once

#include <filesystem>
#include <memory>
#include <span>

struct gzFile_s;

namespace furrow::import {

// A file's bytes from first to last, unpacked if it is gzipped.
class Input {
 public:
  // Throws an Error if it cannot be opened.
  explicit Input(const std::filesystem::path& path);

  // Reads fewer bytes only at the end.
  size_t read(std::span<char> buffer);

  [[nodiscard]] bool is_packed() const;
  // Whether the packed data were cut short or damaged.
  [[nodiscard]] bool is_broken() const;
  [[nodiscard]] double fraction_read() const;

 private:
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  uint64_t bytes_ = 0;
};

}  // namespace furrow::import
