#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace furrow {

// An owned descriptor, closed on exec.
class File {
 public:
  File() = default;
  explicit File(int fd) : fd_(fd) {}
  File(File&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  File& operator=(File&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~File();

  // Not open on failure, with errno set.
  static File open(const std::filesystem::path& path, int flags, unsigned mode = 0666);
  // The same for a new file with no name, which is gone once it is closed.
  static File unnamed_in(const std::filesystem::path& folder);

  explicit operator bool() const { return fd_ >= 0; }
  [[nodiscard]] int fd() const { return fd_; }
  [[nodiscard]] uint64_t size() const;

  // Reads fewer bytes only at the end of the file, or on failure.
  [[nodiscard]] size_t read_at(uint64_t offset, std::span<char> buffer) const;
  // False on failure, with errno set.
  [[nodiscard]] bool write(std::string_view bytes) const;

  // Whether another open description of the file holds an exclusive flock.
  [[nodiscard]] bool is_locked_elsewhere() const;

 private:
  int fd_ = -1;
};

// As much of a regular file as it has, up to that size. Empty on failure.
std::string start_of(const std::filesystem::path& path, uint64_t most_bytes);

// An owned, shared, writable mapping of the start of a file.
class Mapping {
 public:
  Mapping(const File& file, size_t bytes);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] size_t size() const { return bytes_; }

 private:
  void* data_;
  size_t bytes_;
};

}  // namespace furrow
