// The program's completion signals. A device signals one of Furrow's in their place, and Furrow
// passes that on once the work has been reported.
#pragma once

#include <optional>

#include "inprocess/sources/amd/device/hsa_abi.h"

namespace furrow::amd {

// What the runtime would have left in the signal.
struct Timestamps {
  hsa::Times device_ticks{};
  std::optional<hsa::Times> copy_times;
};

void watch_signals();
void forget_signals();

// Keeps it from being destroyed. Returns false if it is not a signal that the host can complete.
bool hold_signal(hsa::Handle signal);
// With a `completion`, it also signals the program.
void release_signal(hsa::Handle signal, const Timestamps* completion = nullptr);

}  // namespace furrow::amd
