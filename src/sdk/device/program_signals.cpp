#include "sdk/device/program_signals.h"

#include <unordered_map>

#include "sdk/device/per_process.h"
#include "sdk/device/runtime.h"

namespace furrow::sdk::device {
namespace {

class ProgramSignals {
 public:
  bool hold(hsa::Handle signal) {
    const std::lock_guard lock(mutex_);
    if (!known_.contains(signal) && !is_ordinary(signal)) return false;
    ++known_[signal].holds;
    return true;
  }

  // Under the lock, since whoever sees the new value may destroy the signal at once.
  void release(hsa::Handle signal, const Stamps* stamps) {
    const std::lock_guard lock(mutex_);
    const auto entry = known_.find(signal);
    if (entry == known_.end() || entry->second.holds == 0) return;  // the runtime has shut down
    Known& known = entry->second;
    if (stamps != nullptr) {
      if (stamps->device_ticks.end != 0)
        hsa::Signal::at(signal).device_ticks = stamps->device_ticks;
      if (stamps->copy_times) known.copy_times = stamps->copy_times;
      runtime.signal_subtract_screlease(signal, 1);
    }
    if (--known.holds != 0 || known.destroys_owed == 0) return;
    while (known.destroys_owed-- != 0) runtime.signal_destroy(signal);
    known_.erase(entry);
  }

  // Returns true if it has to wait for work.
  bool put_off_destroying(hsa::Handle signal) {
    const std::lock_guard lock(mutex_);
    const auto entry = known_.find(signal);
    if (entry == known_.end()) return false;
    if (entry->second.holds == 0) {
      known_.erase(entry);
      return false;
    }
    ++entry->second.destroys_owed;
    return true;
  }

  std::optional<hsa::Times> copy_times(hsa::Handle signal) {
    const std::lock_guard lock(mutex_);
    const auto entry = known_.find(signal);
    return entry != known_.end() ? entry->second.copy_times : std::nullopt;
  }

  void forget() {
    const std::lock_guard lock(mutex_);
    known_.clear();
  }

 private:
  struct Known {
    size_t holds = 0;
    uint32_t destroys_owed = 0;  // one that processes share is destroyed once for each attachment
    std::optional<hsa::Times> copy_times;
  };

  static bool is_ordinary(hsa::Handle signal) {
    volatile int64_t* unused = nullptr;
    return signal != 0 && runtime.signal_value_pointer(signal, &unused) != hsa::kInvalidSignal &&
           hsa::Signal::at(signal).kind == hsa::Signal::kOrdinary;
  }

  std::mutex mutex_;
  std::unordered_map<hsa::Handle, Known> known_;
};

ProgramSignals& program_signals() { return per_process<ProgramSignals>(); }

hsa::Status destroy_signal(hsa::Handle signal) {
  return program_signals().put_off_destroying(signal) ? hsa::kSuccess
                                                      : runtime.signal_destroy(signal);
}

// The runtime keeps these where only it can write them.
hsa::Status get_copy_times(hsa::Handle signal, hsa::Times* times) {
  const std::optional<hsa::Times> kept = program_signals().copy_times(signal);
  if (!kept || times == nullptr) return runtime.profiling_get_async_copy_time(signal, times);
  *times = *kept;
  return hsa::kSuccess;
}

}  // namespace

void watch_signals() {
  runtime.signal_destroy.replace_with(destroy_signal);
  runtime.profiling_get_async_copy_time.replace_with(get_copy_times);
}

void forget_signals() { program_signals().forget(); }

bool hold_signal(hsa::Handle signal) { return program_signals().hold(signal); }

void complete_signal(hsa::Handle signal, const Stamps& stamps) {
  program_signals().release(signal, &stamps);
}

void release_signal(hsa::Handle signal) { program_signals().release(signal, nullptr); }

}  // namespace furrow::sdk::device
