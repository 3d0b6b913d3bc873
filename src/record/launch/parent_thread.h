#pragma once

#include <sys/types.h>

#include <functional>
#include <future>
#include <thread>

namespace furrow::launch {

// Stands in for the program's real parent. The kernel sends the signal of PR_SET_PDEATHSIG when the
// thread that forked a process ends. Nobody can ask which signal a process has chosen, so the
// program is forked by a thread that does nothing else, and that ends when the real parent has.
class ParentThread {
 public:
  ParentThread() = default;
  ParentThread(const ParentThread&) = delete;
  ParentThread& operator=(const ParentThread&) = delete;
  ~ParentThread() { end(); }

  // Returns as fork does in the parent. `child` must not return. Call it once.
  pid_t fork(const std::function<void()>& child);
  void end();

 private:
  std::promise<void> may_end_;
  std::thread thread_;
};

}  // namespace furrow::launch
