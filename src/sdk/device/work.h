// A packet or a copy that a device has been given, with a signal of Furrow's.
#pragma once

#include <rocprofiler-sdk/callback_tracing.h>

#include <atomic>

#include "sdk/current_call.h"
#include "sdk/device/host_clock.h"
#include "sdk/device/open_event.h"
#include "sdk/device/program_signals.h"

namespace furrow::sdk::device {

struct Lane;

struct Work {
  enum class Sort : uint8_t {
    kKernel,
    kTimedCopy,
    kHostCopy,  // which not every runtime times
    kUnheard,   // followed only to keep signals in order, or to see how far a queue has got
  };

  // It is cleared for each use.
  struct Facts {
    Sort sort = Sort::kUnheard;
    bool waits_for_earlier = false;  // it cannot begin before all earlier work in its lane is done
    bool program_times_copies = false;
    bool is_abandoned = false;
    hsa::Handle agent = 0;
    hsa::Handle awaited = 0;  // the program's signal, which is held
    uint64_t position = 0;    // in its queue
    uint64_t submitted_ns = 0;
    uint64_t ticket = 0;
    HeldId id;
    Stamps stamps;
    hsa::Times times{};  // CLOCK_MONOTONIC
    hsa::Times boot_times{};
  };

  [[nodiscard]] bool is_done() const {
    return std::atomic_ref(hsa::Signal::at(signal).value).load(std::memory_order_acquire) <= 0;
  }

  // Once it is done, and while the runtime is up.
  void read_times(HostClock& clock);
  // Tells the recorder and the tools of its end.
  void report(Thread& thread);

  Work* next = nullptr;
  Lane* lane = nullptr;
  hsa::Handle signal = 0;
  uint64_t runtime_life = 0;  // in which `signal` was made
  Facts facts;
  OpenEvent start;  // a kernel's ENQUEUE
  OpenEvent end;
  rocprofiler_callback_tracing_kernel_dispatch_data_t dispatch{};
  rocprofiler_callback_tracing_memory_copy_data_t copy{};
};

}  // namespace furrow::sdk::device
