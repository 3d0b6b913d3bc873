#include "record/python/threads.h"

#include <algorithm>

#include "base/process_status.h"
#include "base/text.h"

namespace furrow::python {
namespace {

constexpr size_t kMostThreads = 4096;
constexpr uint32_t kMissesBetweenSearches = 32;

// The id by which the thread knows itself, which in a container is another.
uint32_t own_id_of(uint32_t tid) {
  const StatusLines status(static_cast<pid_t>(tid));
  const std::string_view ids = status["NSpid"];
  if (!ids.empty()) read_number(ids.substr(ids.rfind('\t') + 1), tid);
  return tid;
}

}  // namespace

PythonStack* Threads::stack_of(uint32_t tid, bool is_likely) {
  if (threads_.size() >= kMostThreads) threads_.clear();  // of threads that are long gone
  Thread& thread = threads_[tid];
  if (thread.state.address != 0) {
    if (PythonStack& stack = walker_.walk(thread.state); !stack.frames.empty()) {
      thread.misses = 0;
      return &stack;
    }
  }
  // A native thread gets a new state for each of its calls into Python.
  const bool is_due = is_likely || thread.misses++ % kMissesBetweenSearches == 0;
  return is_due ? search(own_id_of(tid), thread.state) : nullptr;
}

bool Threads::is_collecting() const {
  return static_cast<uint32_t>(
             objects_.word(interpreter_ + objects_.layout.interpreter.collecting)) == 1;
}

PythonStack* Threads::search(uint32_t tid, KnownThread& found) {
  const Layout& at = objects_.layout;
  size_t steps = 0;
  for (uint64_t interpreter = objects_.word(runtime_ + at.runtime.interpreters);
       interpreter != 0 && ++steps < kMostThreads;
       interpreter = objects_.word(interpreter + at.interpreter.next)) {
    uint64_t address = objects_.word(interpreter + at.interpreter.threads);
    while (address != 0 && ++steps < kMostThreads) {
      const std::string state =
          objects_.raw({address, std::max(at.thread.next, at.thread.pthread) + 8U});
      const uint64_t pthread = field(state, at.thread.pthread);
      // A new thread's state has its parent's id at first, but no frames.
      if (static_cast<uint32_t>(objects_.word(pthread + kTidInPthread)) == tid) {
        found = {address, pthread};
        interpreter_ = interpreter;
        if (PythonStack& stack = walker_.walk(found); !stack.frames.empty()) return &stack;
      }
      address = field(state, at.thread.next);
    }
  }
  return nullptr;
}

}  // namespace furrow::python
