// Which threads are paused. For each thread the latest call that covers it decides.
#pragma once

#include <atomic>
#include <cstdint>

#include "common/ring/session.h"

namespace furrow::recorder {

// See ring::Control::hold. Until there is a session, it is its own last value.
inline constinit std::atomic<uint32_t> hold_followed{0};
inline constinit const std::atomic<uint32_t>* hold_switch = &hold_followed;

void follow_hold();

// For the sampler. Null unless this is the preloaded library, in a session.
inline constinit ring::SwitchOffsets* switch_offsets = nullptr;
void tell_where_switches_are();

// Returns whether the gates may have changed.
inline bool follow_any_new_hold() {
  if (hold_switch->load(std::memory_order_relaxed) == hold_followed.load(std::memory_order_relaxed))
      [[likely]] {
    return false;
  }
  follow_hold();
  return true;
}

// Thread id 0 is the whole process. Returns false if no thread can have that id.
bool set_paused(uint64_t tid, bool paused);

// No resume undoes this.
void pause_for_good();

bool is_paused(uint32_t tid);

// So that a later thread with the same id starts as the process says.
void forget_pause(uint32_t tid);

}  // namespace furrow::recorder
