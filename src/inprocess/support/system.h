// The recorder's ways into the kernel. They go around libc's wrappers, which are cancellation
// points and which other preloaded libraries may replace. In the child of a fork, each page of
// libc's code also costs a page fault.
#pragma once

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>

#include "common/support/brief_file.h"
#include "common/text/fixed_text.h"

// For a static table that is all zeros and mostly stays so. The linker puts these after the small
// variables, which then share a few pages: each page that a process touches costs it a fault.
#define FURROW_SPARSE [[gnu::section(".bss.sparse")]]

namespace furrow {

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

}  // namespace furrow
