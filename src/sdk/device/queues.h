// The program's queues on GPUs.
#pragma once

#include "sdk/device/devices.h"

namespace furrow::sdk::device {

void watch_queues(bool with_packets);
void forget_queues();

// kNoDevice for the runtime's own queues.
const Device& device_of(const hsa::Queue* queue);

}  // namespace furrow::sdk::device
