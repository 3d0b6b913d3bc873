// The program's completion signals. A device signals one of Furrow's in their place, and Furrow
// passes that on once the work has been reported.
#pragma once

#include <optional>

#include "sdk/device/hsa_abi.h"

namespace furrow::sdk::device {

// What the runtime would have left in the signal.
struct Stamps {
  hsa::Times device_ticks{};
  std::optional<hsa::Times> copy_times;
};

void watch_signals();
void forget_signals();

// Keeps it from being destroyed until one of the next two is called. Returns false if it is not a
// signal that the host can complete.
bool hold_signal(hsa::Handle signal);
void complete_signal(hsa::Handle signal, const Stamps& stamps);
void release_signal(hsa::Handle signal);

}  // namespace furrow::sdk::device
