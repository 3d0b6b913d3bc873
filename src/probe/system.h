// The probe's ways into the kernel. They go around libc's wrappers, which are cancellation points
// and which other preloaded libraries may replace. In the child of a fork, each page of libc's code
// also costs a page fault.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <string_view>

// For a static table that is all zeros and mostly stays so. The linker puts these after the small
// variables, which then share a few pages: each page that a process touches costs it a fault.
#define FURROW_SPARSE [[gnu::section(".bss.sparse")]]

namespace furrow::probe {

inline uint32_t thread_id() { return static_cast<uint32_t>(syscall(SYS_gettid)); }
inline uint32_t process_id() { return static_cast<uint32_t>(syscall(SYS_getpid)); }

inline bool thread_is_gone(uint32_t pid, uint32_t tid) {
  return syscall(SYS_tgkill, pid, tid, 0) != 0 && errno == ESRCH;
}

// Zeros that take memory only once they are written. Null on failure.
inline void* map_zeros(size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return memory == MAP_FAILED ? nullptr : memory;
}

// Open only for a moment: the probe keeps no descriptor that the program could see or close.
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

// A terminated string that needs no allocator, and is cut where it would not fit.
template <size_t kCapacity>
class FixedText {
 public:
  FixedText& operator<<(std::string_view text) {
    for (const char letter : text) {
      if (size_ + 1 < kCapacity) letters_[size_++] = letter;
    }
    letters_[size_] = '\0';
    return *this;
  }

  FixedText& operator<<(uint32_t number) {
    std::array<char, 10> digits{};
    size_t first = digits.size();
    do {
      digits[--first] = static_cast<char>('0' + number % 10);
      number /= 10;
    } while (number != 0);
    return *this << std::string_view(&digits[first], digits.size() - first);
  }

  void clear() { letters_[size_ = 0] = '\0'; }
  [[nodiscard]] const char* c_str() const { return letters_.data(); }
  [[nodiscard]] std::string_view view() const { return {letters_.data(), size_}; }

 private:
  std::array<char, kCapacity> letters_{};
  size_t size_ = 0;
};

}  // namespace furrow::probe
