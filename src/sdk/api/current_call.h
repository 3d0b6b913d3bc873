// Ties device work to the call that caused it.
#pragma once

#include <cstdint>

#include "sdk/thread.h"

namespace furrow::sdk {

struct Holders;

// A thread's outermost traced call of HSA, HIP or RCCL, while it is in progress.
struct CurrentCall {
  uint64_t correlation;
  uint64_t stream;             // the HIP stream that it, or a call inside it, was given; or 0
  Holders* holders = nullptr;  // once work holds its id, if any tool asks for retirements
};

// A correlation id that is not retired before `release` has been called, once, on any thread.
// Neither function allocates in a steady state, or takes a lock unless a tool asks for retirements.
struct HeldId {
  // That of the thread's current call, or a new one if it is in none.
  static HeldId take(Thread& thread);

  // After the work's last record. `thread` is the caller's.
  void release(Thread& thread) const;

  uint64_t correlation = 0;
  uint64_t stream = 0;
  Holders* holders = nullptr;
};

}  // namespace furrow::sdk
