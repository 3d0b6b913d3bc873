// Work in the order that it was submitted: one queue's, or all the copies.
#pragma once

#include <atomic>
#include <utility>

#include "sdk/device/work.h"

namespace furrow::sdk::device {

class WorkList {
 public:
  WorkList() = default;
  WorkList(const WorkList&) = delete;
  WorkList& operator=(const WorkList&) = delete;
  ~WorkList() = default;

  [[nodiscard]] Work* first() const { return first_; }

  void push(Work& work) {
    work.next = nullptr;
    *std::exchange(end_, &work.next) = &work;
  }

  // Null if it is empty.
  Work* pop() { return first_ != nullptr ? &unlink(first_) : nullptr; }

  // Moves the work that is done, in order. It looks past no more than `reach` that is not.
  void move_done(WorkList& done, size_t reach) {
    const Work* last_done = nullptr;
    size_t passed = 0;
    for (const Work* work = first_; work != nullptr && passed <= reach; work = work->next) {
      if (passed != 0 && work->facts.waits_for_earlier) break;
      if (work->is_done()) {
        last_done = work;
      } else {
        ++passed;
      }
    }
    // A second look, for what was passed over and then ended before `last_done` did.
    for (Work** link = &first_; last_done != nullptr;) {
      if (*link == last_done) last_done = nullptr;
      if ((*link)->is_done()) {
        done.push(unlink(*link));
      } else {
        link = &(*link)->next;
      }
    }
  }

 private:
  Work& unlink(Work*& link) {
    Work& work = *link;
    link = work.next;
    if (link == nullptr) end_ = &link;
    return work;
  }

  Work* first_ = nullptr;
  Work** end_ = &first_;
};

struct Lane {
  WorkList running;                  // under the watcher's lock
  std::atomic<size_t> open{0};       // running, or done and not yet passed on
  std::atomic<uint64_t> reached{0};  // one past the latest position that has been passed on
  std::atomic<bool> is_closed{false};
};

}  // namespace furrow::sdk::device
