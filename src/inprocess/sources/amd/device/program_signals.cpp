#include "inprocess/sources/amd/device/program_signals.h"

#include <unordered_map>

#include "inprocess/sources/amd/device/runtime.h"
#include "inprocess/sources/amd/globals.h"

namespace furrow::amd {
namespace {

struct HeldSignal {
  size_t holds = 0;
  uint32_t destroys_owed = 0;  // one that processes share is destroyed once for each attachment
  std::optional<hsa::Times> copy_times;
};
using HeldSignals = std::unordered_map<hsa::Handle, HeldSignal>;

bool is_ordinary(hsa::Handle signal) {
  volatile int64_t* unused = nullptr;
  return signal != 0 && runtime.signal_value_pointer(signal, &unused) != hsa::kInvalidSignal &&
         hsa::Signal::at(signal).kind == hsa::Signal::kOrdinary;
}

// One that is held is destroyed by its last release.
hsa::Status destroy_signal(hsa::Handle signal) {
  if (const Locked<HeldSignals> signals; signals->contains(signal)) {
    if (HeldSignal& held = (*signals)[signal]; held.holds != 0) {
      ++held.destroys_owed;
      return hsa::kSuccess;
    }
    signals->erase(signal);
  }
  return runtime.signal_destroy(signal);
}

// The runtime keeps these where only it can write them.
hsa::Status get_copy_times(hsa::Handle signal, hsa::Times* times) {
  if (const Locked<HeldSignals> signals; signals->contains(signal) && times != nullptr) {
    if (const std::optional<hsa::Times> kept = (*signals)[signal].copy_times) {
      *times = *kept;
      return hsa::kSuccess;
    }
  }
  return runtime.profiling_get_async_copy_time(signal, times);
}

}  // namespace

void watch_signals() {
  runtime.signal_destroy.replace_with(destroy_signal);
  runtime.profiling_get_async_copy_time.replace_with(get_copy_times);
}

void forget_signals() { Locked<HeldSignals>()->clear(); }

bool hold_signal(hsa::Handle signal) {
  const Locked<HeldSignals> signals;
  if (!signals->contains(signal) && !is_ordinary(signal)) return false;
  ++(*signals)[signal].holds;
  return true;
}

// Under the lock, since whoever sees the new value may destroy the signal at once.
void release_signal(hsa::Handle signal, const Timestamps* completion) {
  const Locked<HeldSignals> signals;
  const auto entry = signals->find(signal);
  if (entry == signals->end() || entry->second.holds == 0) return;  // the runtime has shut down
  HeldSignal& held = entry->second;
  if (completion != nullptr) {
    if (completion->device_ticks.end != 0)
      hsa::Signal::at(signal).device_ticks = completion->device_ticks;
    if (completion->copy_times) held.copy_times = completion->copy_times;
    runtime.signal_subtract_screlease(signal, 1);
  }
  if (--held.holds != 0 || held.destroys_owed == 0) return;
  while (held.destroys_owed-- != 0) runtime.signal_destroy(signal);
  signals->erase(entry);
}

}  // namespace furrow::amd
