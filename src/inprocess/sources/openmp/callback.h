#pragma once

#include <array>
#include <cstdint>

#include "common/model/openmp.h"
#include "inprocess/recorder/recorder.h"
#include "inprocess/sources/openmp/quick.h"
#include "inprocess/sources/openmp/thread_state.h"

namespace furrow::openmp {

// The calling thread's open constructs, for the length of one OMPT callback. Runtimes leave out
// some ends and some code addresses; this makes up for both.
class Callback {
 public:
  // Lets `site` tell the runtime's code from the program's.
  static void set_runtime(const void* address_inside);

  // Any event ends a wait for a mutex. Older runtimes report a failed test as a wait with no end,
  // which took no time.
  enum class Mutex : uint8_t { kNotTaken, kTaken };
  [[gnu::always_inline]] explicit Callback(Mutex mutex = Mutex::kNotTaken) {
    const recorder::Thread& thread = *recorder::this_thread;
    const recorder::Thread::SourceState& source = thread.sources[index_of(Domain::kOpenMp)];
    state_ = thread.tid != 0 && source.in_use ? static_cast<ThreadState*>(source.memory)
                                              : attach_thread();
    if (is_innermost(Construct::kMutexWait)) end_wait_for_mutex(mutex);
  }

  // False if the thread has no state. Only `open`, `close`, `mark` and `scope` may then be called.
  explicit operator bool() const { return state_ != nullptr; }
  ThreadState& state() { return *state_; }

  // For what has no quick way. Nothing else may be called while the result lives.
  static recorder::Recorder recorder() {
    Instant::pass();
    return recorder::Recorder(Domain::kOpenMp);
  }
  static Ticks now() {
    return recorder::is_only_recorded(Domain::kOpenMp) ? Instant::time(ring::read_counter)
                                                       : recorder().now();
  }

  // The return address if it is in the program, else the site of the enclosing construct.
  [[nodiscard]] const void* site(const void* return_address) const;

  // Whether this is a thread that the runtime started for itself, outside any construct.
  [[nodiscard]] bool is_runtimes_own(const void* return_address) const;

  // Unique in the process, and never 0.
  uint64_t new_id();

  // These take as many arguments as the operation has.
  template <typename... Values>
  [[gnu::always_inline]] void open(Operation operation, const Frame& frame, Values... values) {
    const std::array<uint64_t, sizeof...(Values)> args = {values...};
    if (push(frame) && !quick_event(operation, frame.site, args))
      begin_slowly(operation, frame.site, {values...});
  }
  template <typename... Values>
  void mark(Operation operation, const void* return_address, Values... values) {
    const std::array<uint64_t, sizeof...(Values)> args = {values...};
    const void* const place = site(return_address);
    if (!quick_event(operation, place, args)) mark_slowly(operation, place, {values...});
  }
  // Opens or closes, as the endpoint says.
  template <typename... Values>
  void scope(ompt_scope_endpoint_t endpoint, Operation operation, Construct construct,
             const void* return_address, Values... values) {
    if ((endpoint & ompt_scope_begin) != 0)
      open(operation, {construct, site(return_address)}, values...);
    if ((endpoint & ompt_scope_end) != 0) close(construct);
  }

  // The innermost such construct that belongs to the current task, or null.
  Frame* find(Construct construct);
  // Ends that construct, and whatever the runtime left open inside it.
  void close(Construct construct);
  void close_at(Construct construct, Ticks time);
  void close_if_innermost(Construct construct) {
    if (is_innermost(construct)) close(construct);
  }
  // For where the thread is known to be back in the task that another interrupted. If two threads
  // run parts of an untied task at once, libomp tells only one of them that its part has ended.
  void close_abandoned_task() { close_if_innermost(Construct::kTask); }

 private:
  static ThreadState* attach_thread();
  static void begin_slowly(Operation operation, const void* site, const recorder::Args& args);
  static void mark_slowly(Operation operation, const void* site, const recorder::Args& args);

  [[nodiscard]] bool is_innermost(Construct construct) const {
    return state_ != nullptr && state_->depth != 0 && state_->excess_depth == 0 &&
           state_->frames[state_->depth - 1].construct == construct;
  }
  void end_wait_for_mutex(Mutex mutex);
  // Returns whether a range is to be begun.
  bool push(const Frame& frame);
  uint32_t pop(Construct construct);

  ThreadState* state_;
};

}  // namespace furrow::openmp
