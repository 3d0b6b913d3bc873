#pragma once

#include <unordered_map>

#include "record/python/walker.h"

namespace furrow::python {

// Where glibc's `struct pthread` has the kernel's id. Unlike the interpreter's own copy of that,
// it is there in every version, and is right at once after a fork.
#if defined(__x86_64__)
inline constexpr uint64_t kTidInPthread = 720;
#else
inline constexpr uint64_t kTidInPthread = 208;
#endif

// Finds the interpreter's state of each of the kernel's threads.
class Threads {
 public:
  Threads(Objects& objects, Codes& codes, uint64_t runtime)
      : objects_(objects), walker_(objects, codes), runtime_(runtime) {}

  // Null if it has no frames. `is_likely` says that it was just in the interpreter.
  PythonStack* stack_of(uint32_t tid, bool is_likely);
  // Whether the garbage collector runs, in the interpreter where a stack was last searched for.
  [[nodiscard]] bool is_collecting() const;

 private:
  struct Thread {
    KnownThread state;
    uint32_t misses = 0;
  };

  PythonStack* search(uint32_t tid, KnownThread& found);

  Objects& objects_;
  Walker walker_;
  uint64_t runtime_;
  uint64_t interpreter_ = 0;
  std::unordered_map<uint32_t, Thread> threads_;
};

}  // namespace furrow::python
