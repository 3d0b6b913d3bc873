#include "inprocess/sources/opencl/commands.h"

#include <sched.h>

#include <atomic>
#include <new>
#include <utility>

#include "common/ring/clock.h"
#include "inprocess/sources/opencl/driver.h"

namespace furrow::opencl {

// Only the thread that holds a command may use its event, which is released when it is done.
class Command {
 public:
  [[nodiscard]] cl_event event() const { return event_in(state_.load(std::memory_order_acquire)); }

  // Leaves it held.
  void open(cl_event event, uint64_t ticket, uint64_t enqueued_ns, Device& device) {
    ticket_ = ticket;
    enqueued_ns_ = enqueued_ns;
    device_ = &device;
    state_.store(word_of(event) | kHeld, std::memory_order_release);
  }

  // Null if it is done. Waits for any holder, so that its record precedes the end of the caller's
  // wait; but not for ever, since a signal handler may have interrupted that holder.
  cl_event hold() {
    constexpr uint64_t kTimeoutNs = 1'000'000'000;
    uint64_t deadline = 0;
    for (uint64_t state = state_; state != 0; state = state_) {
      if ((state & kHeld) == 0) {
        if (state_.compare_exchange_weak(state, state | kHeld)) return event_in(state);
        continue;
      }
      if (deadline == 0) deadline = ring::monotonic_ns() + kTimeoutNs;
      if (ring::monotonic_ns() > deadline) break;
      sched_yield();
    }
    return nullptr;
  }

  // Hands it in if the driver has called back meanwhile.
  void let_go(cl_event event) {
    if (uint64_t held = word_of(event) | kHeld;
        !state_.compare_exchange_strong(held, word_of(event)))
      hand_in(event);
  }

  // Returns whether it is done.
  bool collect() {
    cl_event held = hold();
    if (held == nullptr) return event() == nullptr;
    if (ask<cl_int>(driver.clGetEventInfo, held, kEventExecutionStatus) > kComplete) {
      let_go(held);
      return false;
    }
    hand_in(held);
    return true;
  }

  static void on_complete(cl_event event, cl_int /*status*/, void* data) {
    auto& command = *static_cast<Command*>(data);
    uint64_t state = word_of(event);
    while (!command.state_.compare_exchange_weak(state, state | kHeld | kCalledBack)) {
      if (event_in(state) != event) return;
    }
    if ((state & kHeld) == 0) command.hand_in(event);
  }

  Command* next = nullptr;

 private:
  static constexpr uint64_t kHeld = 1;
  static constexpr uint64_t kCalledBack = 2;

  static cl_event event_in(uint64_t state) {
    return reinterpret_cast<cl_event>(state & ~(kHeld | kCalledBack));
  }

  void hand_in(cl_event event) {
    const auto read = [event](cl_uint which, uint64_t& stamp) {
      return driver.clGetEventProfilingInfo(event, which, sizeof stamp, &stamp, nullptr) ==
             kSuccess;
    };
    if (DeviceClock::Stamps stamps{}; read(kProfilingEnd, stamps.end) &&
                                      read(kProfilingStart, stamps.start) &&
                                      read(kProfilingQueued, stamps.queued)) {
      const auto [start_ns, end_ns] = on_host_clock(stamps);
      recorder->complete(ticket_, start_ns, end_ns);
    } else {
      recorder->withdraw(ticket_);
      recorder->remark(Notice::kNotRecorded,
                       "OpenCL commands that end with an error, since they have no times; "
                       "some did");
    }
    driver.clReleaseEvent(event);
    state_.store(0, std::memory_order_release);
  }

  [[nodiscard]] DeviceClock::Times on_host_clock(const DeviceClock::Stamps& stamps) const {
    const uint64_t now_ns = ring::monotonic_ns();
    const std::lock_guard lock(device_->clock_mutex);
    return device_->clock.place(stamps, {enqueued_ns_, now_ns});
  }

  std::atomic<uint64_t> state_{0};  // the event and the two flags, or 0 once it is done
  uint64_t ticket_ = 0;
  uint64_t enqueued_ns_ = 0;
  Device* device_ = nullptr;
};

// Those that are done behind one that is not are looked for only when the list has doubled.
void Commands::recycle(bool is_thorough) {
  Command* kept = nullptr;
  for (Command** link = &first_; *link != nullptr;) {
    Command* command = *link;
    if (command->event() == nullptr) {
      *link = std::exchange(command->next, std::exchange(spare_, command));
      --count_;
    } else if (is_thorough) {
      kept = command;
      link = &command->next;
    } else {
      return;
    }
  }
  last_ = kept;
  constexpr size_t kLeastGrowth = 64;
  thorough_at_ = 2 * count_ + kLeastGrowth;
}

void Commands::add(cl_event event, uint64_t ticket, uint64_t enqueued_ns, Device& device) {
  Command* command = nullptr;
  {
    const std::lock_guard lock(mutex_);
    if (spare_ == nullptr) recycle(count_ >= thorough_at_);
    if (spare_ != nullptr) {
      command = std::exchange(spare_, spare_->next);
    } else if (void* memory = std::malloc(sizeof(Command))) {
      command = new (memory) Command;
    }
    if (command != nullptr) {
      command->next = nullptr;
      command->open(event, ticket, enqueued_ns, device);
      (last_ != nullptr ? last_->next : first_) = command;
      last_ = command;
      ++count_;
    }
  }
  if (command == nullptr) {  // it stays unfinished
    driver.clReleaseEvent(event);
    return;
  }
  driver.clSetEventCallback(event, kComplete, reinterpret_cast<Callback>(Command::on_complete),
                            command);
  command->let_go(event);
}

Command* Commands::oldest() {
  const std::lock_guard lock(mutex_);
  recycle(false);
  return first_;
}

Command* Commands::find(cl_event event, size_t most_steps) {
  const std::lock_guard lock(mutex_);
  for (Command* each = first_; each != nullptr && most_steps-- > 0; each = each->next) {
    if (each->event() == event) return each;
  }
  return nullptr;
}

void Commands::collect(cl_event event) {
  Command* command = oldest();
  while (command != nullptr && command->collect()) command = oldest();
  if (command == nullptr || event == nullptr) return;
  // In an out-of-order queue. One that is further back is left to its callback.
  constexpr size_t kMostSteps = 256;
  if (Command* own = find(event, kMostSteps)) own->collect();
}

cl_int Commands::get_reference_count(cl_event event, size_t room, void* value, size_t* size) {
  Command* command = find(event, SIZE_MAX);
  cl_event held = command != nullptr ? command->hold() : nullptr;
  const cl_int status = driver.clGetEventInfo(event, kEventReferenceCount, room, value, size);
  if (status == kSuccess && value != nullptr && held == event) --*static_cast<cl_uint*>(value);
  if (held != nullptr) command->let_go(held);
  return status;
}

}  // namespace furrow::opencl
