// What the host's threads asked of a device's runtime, and from that, why the device was idle.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/diagnose/account/device_account.h"
#include "trace/read/null_consumer.h"

namespace furrow::analysis {

// The call that handed some work to a device.
struct Handover {
  uint64_t correlation = 0;
  uint32_t tid = 0;
  bool may_block = false;  // it is a copy to or from the host
};

// A time in which a device does nothing, with the work on either side.
struct Gap {
  // Devices' clocks are not exact, so work may seem to start this much before its launch.
  static constexpr uint64_t kSkewNs = 200'000;

  trace::Window time;
  Handover before;
  Handover after;
};

struct GapCause {
  bool has_launch = false;  // which was not complete when the gap began
  uint64_t late_ns = 0;     // of the gap, until it was
  uint64_t blocked_ns = 0;  // for which the host had waited, and so could have launched sooner
  WaitSite site{};          // of the longest such wait
  trace::Window wait{0, 0};
  uint32_t waiter = 0;
  bool has_drained = false;  // the host has waited for the work before the gap

  [[nodiscard]] uint64_t synchronizing_ns() const { return std::min(late_ns, blocked_ns); }
};

// A log of the recent calls of one process's threads.
class HostCalls : public trace::NullConsumer {
 public:
  // Given a gap, it keeps only what bears on that.
  explicit HostCalls(RangeNames& names, const Gap* only = nullptr) : names_(names), only_(only) {}

  void next_chunk(const trace::Thread& thread) { current_ = &threads_[thread.tid]; }
  void begin(const trace::Thread& /*thread*/, trace::Range& range, const trace::Range* /*parent*/) {
    if (is_plain(range.label->role())) enter(range);
  }
  void end(const trace::Thread& /*thread*/, const trace::Range& range, trace::Ending ending,
           size_t /*depth*/) {
    if (range.memo != nullptr) leave(range, ending.ns);
  }

  // All calls that begin up to kSkewNs after the gap must have been seen.
  [[nodiscard]] GapCause cause_of(const Gap& gap) const;
  void forget_before(uint64_t ns);
  [[nodiscard]] bool has_any() const { return has_any_; }

 private:
  struct Call {
    trace::Window time;
    uint64_t correlation;
    WaitSite site;
  };

  struct OpenOperator {
    const RangeName* name;
    const RangeName* outer;  // the outermost that is no mere holder of others, if there is one
  };

  struct ThreadLog {
    std::deque<Call> calls;  // none overlaps the next
    size_t call_depth = 0;
    std::vector<OpenOperator> operators;
    std::vector<const RangeName*> functions;
    std::vector<const RangeName*> annotations;
  };

  const RangeName& name_of(const trace::Label& label);
  void enter(trace::Range& range);
  void enter_call(trace::Range& range);
  void leave(const trace::Range& range, uint64_t ns);
  // Those that end after the gap's start, and begin no later than `until_ns`, until it says false.
  void visit(uint32_t tid, const Gap& gap, uint64_t until_ns, const auto& use) const;

  RangeNames& names_;
  const Gap* only_;
  std::unordered_map<std::string, const RangeName*> known_;
  std::string key_;
  std::map<uint32_t, ThreadLog> threads_;
  ThreadLog* current_ = nullptr;
  bool has_any_ = false;
};

// Reads the threads again, for a gap that began before the share in which it ends.
GapCause look_up_cause(const trace::Trace& trace, const trace::Process& process, RangeNames& names,
                       const Gap& gap);

inline bool is_programs_function(Role role, const trace::Place* place) {
  return role == Role::kFunction && place != nullptr && !place->function.empty() &&
         place->layer == trace::Layer::kProgram;
}

}  // namespace furrow::analysis
