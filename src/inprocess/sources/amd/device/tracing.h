// Traces what devices do, by replacing functions in the HSA runtime's table.
#pragma once

#include "inprocess/sources/amd/device/devices.h"
#include "inprocess/sources/amd/hsa_layout.h"

namespace furrow::amd {

// Takes an `HsaApiTable` that still holds the runtime's own functions.
void attach_devices(HsaTableHeader& root);
// The runtime is shutting down, but still works.
void detach_devices();

// Its parts, each in a file of its name.
void watch_allocations();
void watch_copies();

void watch_queues(bool with_packets);
void forget_queues();
// kNoDevice for the runtime's own queues.
const Device& device_of(const hsa::Queue* queue);

// Returns false if the runtime is too old to tell of it.
bool watch_scratch();
// The runtime frees it with the queue, and does not say so.
void forget_scratch_of(const hsa::Queue* queue);

}  // namespace furrow::amd
