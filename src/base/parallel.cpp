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

size_t core_count() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
    return std::max(std::thread::hardware_concurrency(), 1U);
  }
  return static_cast<size_t>(CPU_COUNT(&allowed));
}

void work_in_order(size_t count, const std::function<InTurn(size_t)>& work) {
  std::mutex mutex;
  std::condition_variable changed;
  size_t turn = 0;
  std::exception_ptr failure;
  std::atomic<size_t> next = 0;
  const auto serve = [&] {
    try {
      for (size_t index = next++; index < count; index = next++) {
        const InTurn rest = work(index);
        std::unique_lock lock(mutex);
        changed.wait(lock, [&] { return turn == index || failure; });
        if (failure) return;
        lock.unlock();
        rest();
        lock.lock();
        ++turn;
        changed.notify_all();
      }
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (!failure) failure = std::current_exception();
      changed.notify_all();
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
  if (failure) std::rethrow_exception(failure);
}

}  // namespace furrow
