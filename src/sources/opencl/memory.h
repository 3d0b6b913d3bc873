// Buffers, images, pipes and shared virtual memory, as allocations.
#pragma once

#include "model/opencl.h"

namespace furrow::opencl {

// The size of the block from clSVMAlloc that holds the address, or 0.
uint64_t shared_bytes_at(const void* address);

void watch_memory(Dispatch& table);

}  // namespace furrow::opencl
