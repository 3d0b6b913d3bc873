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

// The part of a stack that is inside the program's innermost function. What lies further out, such
// as the MPI call that runs a user's reduction, says nothing of what the thread does now.
struct LibraryCall {
  explicit LibraryCall(Codes stack) {
    for (size_t depth = 0; depth < stack.size(); ++depth) {
      const Code& code = *stack[depth];
      does_work = does_work || code.purpose == Purpose::kWork;
      if (code.purpose != Purpose::kUnknown && code.purpose != Purpose::kRelay) {
        purpose = code.purpose;
      }
      if (code.family > Family::kFurrow) runtime = code.family;
      if (has_programs_code(&code)) {
        const Codes callers = stack.subspan(depth + 1);
        is_for_program =
            code.family != Family::kBlas || std::ranges::any_of(callers, has_programs_code);
        break;
      }
    }
  }

  // A thread of a pool that has been given nothing to do.
  [[nodiscard]] bool is_idle_worker() const {
    return !is_for_program && (runtime == Family::kOpenMp || runtime == Family::kBlas);
  }

  // Both are the outermost: a condition inside cudaDeviceSynchronize is a wait for the GPU.
  Purpose purpose = Purpose::kUnknown;
  Family runtime = Family::kNone;
  bool does_work = false;
  bool is_for_program = false;  // or the thread is a library's own
};

bool is_spinning(Codes stack) {
  if (stack[0]->is_busy_wait) return true;
  const LibraryCall call(stack);
  if (call.does_work) return false;
  return call.purpose == Purpose::kPoll || call.purpose == Purpose::kDevice ||
         call.is_idle_worker();
}

// The futex looked like a lock's. That is believed only where no name says otherwise.
bool is_nameless_lock(Codes stack) {
  const auto caller = std::ranges::find_if(
      stack, [](const Code* code) { return code->purpose != Purpose::kRelay; });
  return caller == stack.end() || (*caller)->places.back().function.empty() ||
         (*caller)->family == Family::kOpenMp;
}

ThreadState blocked_state(ThreadState state, Codes stack) {
  const LibraryCall call(stack);
  if (call.purpose == Purpose::kDevice) return ThreadState::kDevice;
  if (call.is_for_program && call.runtime == Family::kGpu) return ThreadState::kDevice;
  if (call.is_for_program && call.runtime == Family::kMpi) return ThreadState::kPeers;
  if (call.purpose == Purpose::kLock) return ThreadState::kLock;
  if (state == ThreadState::kPipe || state == ThreadState::kSocket) return state;
  if (call.purpose == Purpose::kPeers || call.purpose == Purpose::kPoll) return ThreadState::kPeers;
  return state == ThreadState::kLock && !is_nameless_lock(stack) ? ThreadState::kPeers : state;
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
