#include "base/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace furrow {
namespace {

class Turns {
 public:
  // False if there will be no more turns.
  bool wait_for(size_t turn) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return turn_ == turn || failure_; });
    return !failure_;
  }

  void pass_on() {
    const std::lock_guard lock(mutex_);
    ++turn_;
    changed_.notify_all();
  }

  void fail() {
    const std::lock_guard lock(mutex_);
    if (!failure_) failure_ = std::current_exception();
    changed_.notify_all();
  }

  void throw_if_failed() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  size_t turn_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

size_t core_count() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
    return std::max(std::thread::hardware_concurrency(), 1U);
  }
  return static_cast<size_t>(CPU_COUNT(&allowed));
}

void work_in_order(size_t count, const std::function<InTurn(size_t)>& work) {
  Turns turns;
  std::atomic<size_t> next = 0;
  const auto serve = [&] {
    try {
      for (size_t index = next++; index < count; index = next++) {
        const InTurn rest = work(index);
        if (!turns.wait_for(index)) return;
        rest();
        turns.pass_on();
      }
    } catch (...) {
      turns.fail();
    }
  };

  std::vector<std::jthread> helpers;
  for (size_t wanted = std::min(count, core_count()); wanted > 1; --wanted) {
    try {
      helpers.emplace_back(serve);
    } catch (const std::system_error&) {
      break;  // login nodes limit threads, and fewer will do
    }
  }
  serve();
  helpers.clear();
  turns.throw_if_failed();
}

}  // namespace furrow
