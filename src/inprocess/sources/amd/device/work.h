// A packet or a copy that a device has been given, with a signal of Furrow's.
#pragma once

#include <atomic>
#include <utility>

#include "inprocess/sources/amd/consumer.h"
#include "inprocess/sources/amd/device/host_clock.h"
#include "inprocess/sources/amd/device/program_signals.h"

namespace furrow::amd {

struct Sequence;

struct Work {
  enum class Kind : uint8_t {
    kKernel,
    kTimedCopy,
    kHostCopy,    // which not every runtime times
    kUnreported,  // followed only to keep signals in order, or to see how far a queue has got
  };

  // It is cleared for each use.
  struct State {
    Kind kind = Kind::kUnreported;
    bool waits_for_earlier =
        false;  // it cannot begin before all earlier work in its sequence is done
    bool program_times_copies = false;
    bool is_abandoned = false;
    bool is_heard = false;  // the consumer wants its end
    hsa::Handle agent = 0;
    hsa::Handle awaited = 0;  // the program's signal, which is held
    uint64_t position = 0;    // in its queue
    uint64_t submitted_ns = 0;
    uint64_t ticket = 0;
    CorrelationRef id;
    Timestamps timestamps;
    hsa::Times times{};  // CLOCK_MONOTONIC
    hsa::Times boot_times{};
  };

  [[nodiscard]] bool is_done() const {
    return std::atomic_ref(hsa::Signal::at(signal).value).load(std::memory_order_acquire) <= 0;
  }

  Work* next = nullptr;
  Sequence* sequence = nullptr;
  hsa::Handle signal = 0;
  uint64_t runtime_generation = 0;  // in which `signal` was made
  State state;
  consumer::WorkEvents& events = consumer::new_work_events();
};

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
      if (passed != 0 && work->state.waits_for_earlier) break;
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

// Work in the order that it was submitted: one queue's, or all the copies.
struct Sequence {
  WorkList running;                  // under the poller's lock
  std::atomic<size_t> open{0};       // running, or done and not yet passed on
  std::atomic<uint64_t> reached{0};  // one past the latest position that has been passed on
  std::atomic<bool> is_closed{false};
};

}  // namespace furrow::amd
