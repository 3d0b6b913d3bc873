// The wrappers of the functions of opencl.api.
#pragma once

#include <array>

#include "common/model/opencl.h"
#include "inprocess/recorder/wrappers.h"

namespace furrow::opencl {

// A dispatch table, by position.
using Slots = std::array<void*, sizeof(Dispatch) / sizeof(void*)>;

// Its hooks fill `driver`.
const furrow::recorder::WrapperTable<Dispatch>& wrapper_table();

// Once `driver` is filled, and before any wrapper is used.
void lead_wrappers_to_driver();

// That of the call that this thread is in, or 0.
uint64_t current_correlation();

// For the calls that launch kernels and copies.
void watch_enqueues(Dispatch& table);

// The size of the block from clSVMAlloc that holds the address, or 0.
uint64_t shared_bytes_at(const void* address);

// For those that allocate and free.
void watch_memory(Dispatch& table);

}  // namespace furrow::opencl
