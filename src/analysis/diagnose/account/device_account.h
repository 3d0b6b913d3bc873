// Where a device's time went. Each instant from its first work to its last is in one of four parts:
// computing, communication with no other kernel beside it, copies with no kernel, and idle.
#pragma once

#include <map>

#include "analysis/diagnose/account/loss.h"
#include "analysis/diagnose/samples/profile.h"

namespace furrow::analysis {

// Where a thread of the host waits for a device. All but the call may be null.
struct WaitSite {
  auto operator<=>(const WaitSite&) const = default;

  const RangeName* call = nullptr;
  const RangeName* in_operator = nullptr;  // the one that the program called
  const RangeName* in_function = nullptr;  // the innermost of the program's
  const RangeName* within = nullptr;       // an annotation, if there is no operator
};

// The idle time that follows from the waits at one site.
struct Synchronization {
  Loss idle;                // in the gap after each wait, and in later ones
  uint64_t count = 0;       // of the waits
  uint64_t blocked_ns = 0;  // in them
  Profile in_waits;

  void merge(const Synchronization& other);
};

// Idle time, without what is a Synchronization's.
struct Gaps {
  Loss loss;
  uint64_t unknown_ns = 0;       // of it, before work whose launch is not in the trace
  uint64_t late_ns = 0;          // of it, before the launch was made
  ByName<uint64_t> after_waits;  // of that, what a wait made late, by its call
  Profile host;                  // of the launching threads

  void merge(const Gaps& other);
};

// The kernels or copies of one name that were launched in one annotation.
struct WorkAccount {
  // A longer gap is more than the cost of launching and waiting.
  static constexpr uint64_t kShortGapNs = 250'000;

  uint64_t count = 0;
  uint64_t total_ns = 0;
  uint64_t bytes = 0;
  bool lacks_launches = false;   // some are not in the trace
  bool stays_on_device = false;  // as a fill does, or a copy from device to device
  Loss alone;                    // copying with no kernel running
  Loss exposed;                  // communicating with no other kernel running
  Gaps short_gaps;               // before it
  Gaps long_gaps;
  uint32_t launcher = 0;                     // the tid behind the longest gap
  const RangeName* launched_by = nullptr;    // and the operator
  const RangeName* host_in = nullptr;        // what that thread was in then
  const RangeName* host_function = nullptr;  // and which function of the program's

  void merge(const WorkAccount& other);
};

struct KernelSum {
  uint64_t count = 0;
  uint64_t total_ns = 0;

  void merge(const KernelSum& other) { *this = {count + other.count, total_ns + other.total_ns}; }
};

struct DeviceAccount {
  const trace::Thread* track = nullptr;  // any of its queues

  trace::Window life{trace::Window::kForever, 0};  // from its first work to its last
  // The same for all that share their process's work, if it is one. Set after the last merge.
  trace::Window on_duty{0, 0};
  uint64_t computing_ns = 0;
  uint64_t exposed_ns = 0;
  uint64_t copy_ns = 0;
  IdleTime idle;
  bool has_calls = false;  // of its process, without which no gap's cause is known

  std::map<NamePair, WorkAccount> work;  // by name and annotation
  std::map<WaitSite, Synchronization> synchronizations;
  std::map<Detail, KernelSum> by_kind;
  ByName<KernelSum> by_operator;
  ByName<uint64_t> short_gaps_before;  // by operator

  void merge(DeviceAccount& later);
};

}  // namespace furrow::analysis
