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

  Callback();

  // False if the thread has no state. Only `open`, `close`, `mark` and `scope` may then be called.
  explicit operator bool() const { return state_ != nullptr; }
  probe::Recorder& recorder() { return recorder_; }
  ThreadState& state() { return *state_; }

  // The return address if it is in the program, else the site of the enclosing construct.
  [[nodiscard]] const void* site(const void* return_address) const;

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
  uint32_t pop(Construct construct);

  probe::Recorder recorder_{Domain::kOpenMp};
  ThreadState* state_;
};

}  // namespace furrow::openmp
