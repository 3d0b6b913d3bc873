#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>

namespace furrow {

// Open only for a moment: Furrow keeps no descriptor that a traced program could see or close. It
// goes around libc's wrappers, which are cancellation points and which a library may replace.
class BriefFile {
 public:
  BriefFile(const char* path, int flags)
      : fd_(static_cast<int>(syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0600))) {}
  BriefFile(const BriefFile&) = delete;
  BriefFile& operator=(const BriefFile&) = delete;
  ~BriefFile() {
    if (is_open()) syscall(SYS_close, fd_);
  }

  [[nodiscard]] bool is_open() const { return fd_ >= 0; }
  [[nodiscard]] int fd() const { return fd_; }

  // Shared and writable. MAP_FAILED on failure.
  [[nodiscard]] void* map(size_t bytes) const {
    return reinterpret_cast<void*>(
        syscall(SYS_mmap, nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd_, 0L));
  }

  // Zero at the end and on failure.
  size_t read(char* buffer, size_t bytes) const {
    return static_cast<size_t>(std::max(syscall(SYS_read, fd_, buffer, bytes), 0L));
  }

 private:
  int fd_;
};

}  // namespace furrow
