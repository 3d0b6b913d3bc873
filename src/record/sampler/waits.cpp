#include "record/sampler/waits.h"

#include <algorithm>

namespace furrow::sampler {
namespace {

using symbols::Code;
using symbols::Family;
using symbols::Purpose;
using trace::ThreadState;

using Codes = std::span<const Code* const>;

bool has_programs_code(const Code* code) {
  return std::ranges::any_of(code->places, [](const trace::Place& place) {
    return place.layer == trace::Layer::kProgram;
  });
}

bool is_nameless(const Code& code) { return code.places.back().function.empty(); }

// The part of a stack that is inside the program's innermost function. What lies further out, such
// as the MPI call that runs a user's reduction, says nothing of what the thread does now.
struct LibraryCall {
  explicit LibraryCall(Codes stack) {
    for (const Code* code : stack) {
      does_work = does_work || code->purpose == Purpose::kWork;
      if (code->purpose != Purpose::kUnknown) purpose = code->purpose;
      if (code->family == Family::kMpi || code->family == Family::kGpu) runtime = code->family;
      if (has_programs_code(code)) return;
    }
    runtime = Family::kNone;  // the thread is the runtime's own, and the program awaits nothing
  }

  // Both are the outermost: a condition inside cudaDeviceSynchronize is a wait for the GPU.
  Purpose purpose = Purpose::kUnknown;
  Family runtime = Family::kNone;
  bool does_work = false;
};

// A pool's thread in its own loop, which a stripped library has no name for.
bool is_idle_worker(Codes stack) {
  const Family pool = stack[0]->family;
  return (pool == Family::kOpenMp || pool == Family::kBlas) &&
         stack.back()->family == Family::kSystem &&
         std::ranges::none_of(stack.subspan(1), has_programs_code);
}

// What MPI calls in libc has a name even in a stripped one, but for the variants of memcpy.
bool is_nameless_copy(Codes stack) {
  return stack.size() > 1 && stack[0]->family == Family::kSystem && is_nameless(*stack[0]) &&
         stack[1]->family == Family::kMpi;
}

bool is_spinning(Codes stack) {
  if (stack[0]->is_busy_wait) return true;
  const LibraryCall call(stack);
  if (call.does_work || is_nameless_copy(stack)) return false;
  return call.purpose == Purpose::kPoll || call.purpose == Purpose::kDevice ||
         is_idle_worker(stack);
}

// The call looked like a lock's, and no frame is a lock's. Stripped code gets the benefit of the
// doubt, but not a futex of the program's own, such as that of a std::latch.
bool may_be_lock(Codes stack) {
  if (stack[0]->purpose == Purpose::kRelay) {
    return stack.size() > 1 && stack[1]->family == Family::kOpenMp;
  }
  return is_nameless(*stack[0]) || stack[0]->family == Family::kOpenMp;
}

// One that a library of communication has started, and that listens, perhaps through another one.
bool is_progress_thread(Codes stack) {
  const auto entry = std::find_if(stack.rbegin(), stack.rend(),
                                  [](const Code* code) { return code->family != Family::kSystem; });
  return entry != stack.rbegin() && entry != stack.rend() && (*entry)->family == Family::kMpi;
}

ThreadState blocked_state(ThreadState state, Codes stack) {
  if (state == ThreadState::kSocket && is_progress_thread(stack)) return ThreadState::kPeers;
  const LibraryCall call(stack);
  if (call.purpose == Purpose::kDevice || call.runtime == Family::kGpu) return ThreadState::kDevice;
  if (call.runtime == Family::kMpi) return call.does_work ? state : ThreadState::kPeers;
  if (call.purpose == Purpose::kLock) return ThreadState::kLock;
  if (call.purpose == Purpose::kPoll) return ThreadState::kPeers;
  // A lock may be made of a condition or a semaphore, as Python's are.
  if (call.purpose == Purpose::kPeers)
    return state == ThreadState::kLock ? state : ThreadState::kPeers;
  return state == ThreadState::kLock && !may_be_lock(stack) ? ThreadState::kPeers : state;
}

}  // namespace

ThreadState state_in_stack(ThreadState state, Codes stack) {
  if (stack.empty()) return state;
  switch (state) {
    case ThreadState::kRunning: return is_spinning(stack) ? ThreadState::kSpinning : state;
    case ThreadState::kOther:
    case ThreadState::kPipe:
    case ThreadState::kSocket:
    case ThreadState::kLock:
    case ThreadState::kPeers:
    case ThreadState::kSleep: return blocked_state(state, stack);
    default: return state;
  }
}

}  // namespace furrow::sampler
