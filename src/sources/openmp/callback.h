#pragma once

#include <cstdint>

#include "model/openmp.h"
#include "probe/recorder.h"
#include "sources/openmp/thread_state.h"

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
  explicit Callback(Mutex mutex = Mutex::kNotTaken);

  // False if the thread has no state. Only `open`, `close`, `mark` and `scope` may then be called.
  explicit operator bool() const { return state_ != nullptr; }
  probe::Recorder& recorder() { return recorder_; }
  ThreadState& state() { return *state_; }

  // The return address if it is in the program, else the site of the enclosing construct.
  [[nodiscard]] const void* site(const void* return_address) const;

  // Whether this is a thread that the runtime started for itself, outside any construct.
  [[nodiscard]] bool is_runtimes_own(const void* return_address) const;

  // Unique in the process, and never 0.
  uint64_t new_id();

  void open(Operation operation, const Frame& frame, const probe::Args& args = {});
  void mark(Operation operation, const void* return_address, const probe::Args& args = {});
  // Opens or closes, as the endpoint says.
  void scope(ompt_scope_endpoint_t endpoint, Operation operation, Construct construct,
             const void* return_address, const probe::Args& args = {});

  // The innermost such construct that belongs to the current task, or null.
  Frame* find(Construct construct);
  // Ends that construct, and whatever the runtime left open inside it.
  void close(Construct construct);
  void close_at(Construct construct, Ticks time);
  void close_if_innermost(Construct construct);

 private:
  [[nodiscard]] bool is_innermost(Construct construct) const;
  uint32_t pop(Construct construct);

  probe::Recorder recorder_{Domain::kOpenMp};
  ThreadState* state_;
};

}  // namespace furrow::openmp
