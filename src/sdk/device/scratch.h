// The memory that the runtime gives a queue for its kernels' stacks and spills.
#pragma once

#include "sdk/device/hsa_abi.h"

namespace furrow::sdk::device {

// Returns false if the runtime is too old to tell of it.
bool watch_scratch();

// The runtime frees it with the queue, and does not say so.
void forget_scratch_of(const hsa::Queue* queue);

}  // namespace furrow::sdk::device
