// Which threads are paused. For each thread the latest call that covers it decides.
#pragma once

#include <cstdint>

namespace furrow::probe {

// Thread id 0 is the whole process. Returns false if no thread can have that id.
bool set_paused(uint64_t tid, bool paused);

// No resume undoes this.
void pause_for_good();

bool is_paused(uint32_t tid);

// So that a later thread with the same id starts as the process says.
void forget_pause(uint32_t tid);

}  // namespace furrow::probe
