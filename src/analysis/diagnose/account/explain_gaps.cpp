// What the host was in while a device was idle for long.
#include <algorithm>

#include "analysis/diagnose/account/host_calls.h"
#include "analysis/diagnose/stages.h"
#include "analysis/reading.h"

namespace furrow::analysis {
namespace {

// How long each name lasts within a window, on one thread.
class DominantRangeFinder : public trace::NullConsumer {
 public:
  explicit DominantRangeFinder(trace::Window window) : window_(window) {}

  // What a runtime calls inside a call is nothing that the program could change.
  void begin(const trace::Thread& /*thread*/, trace::Range& range, const trace::Range* parent) {
    if (parent != nullptr && parent->correlation() != 0) range.memo = this;
  }
  void end(const trace::Thread& /*thread*/, const trace::Range& range, trace::Ending ending,
           size_t /*depth*/) {
    constexpr size_t kMostNames = 4096;
    if (range.memo != nullptr || names_.size() == kMostNames) return;
    if (range.label->detail() == Detail::kStep) return;  // it holds all that happens
    Time& time = names_[RangeName::of(*range.label)];
    time.ns += window_.clamp(ending.ns) - window_.clamp(range.start_ns);
    time.start_ns = range.start_ns;
  }
  void suspend(const trace::Thread& thread, const trace::Range& range) {
    end(thread, range, {window_.to_ns}, 0);
  }

  // The innermost of the chosen that fills most of the window, or null. A call that leaves much of
  // the window to the operator around it gives way to that.
  [[nodiscard]] const RangeName* dominant(bool (*is_chosen)(const RangeName&)) const {
    const auto* best = innermost(is_chosen, window_.length() / 2);
    if (best == nullptr) return nullptr;
    if (is_api_call(best->first.role)) {
      const auto is_operator = [](const RangeName& name) { return name.role == Role::kOperator; };
      if (const auto* around = innermost(is_operator, best->second.ns + window_.length() / 10))
        best = around;
    }
    return &best->first;
  }

 private:
  struct Time {
    uint64_t ns = 0;
    uint64_t start_ns = 0;
  };

  [[nodiscard]] const std::pair<const RangeName, Time>* innermost(
      bool (*is_chosen)(const RangeName&), uint64_t over_ns) const {
    const std::pair<const RangeName, Time>* best = nullptr;
    for (const auto& entry : names_) {
      const bool fills = entry.second.ns > over_ns && is_chosen(entry.first);
      if (fills && (best == nullptr || entry.second.start_ns > best->second.start_ns))
        best = &entry;
    }
    return best;
  }

  trace::Window window_;
  std::map<RangeName, Time> names_;
};

bool is_own_function(const RangeName& name) { return is_programs_function(name.role, &name.place); }
// Not the layers of a framework's own Python.
bool says_where(const RangeName& name) {
  return name.role != Role::kFunction || is_own_function(name);
}

}  // namespace

void explain_gaps(const trace::Trace& trace, RangeNames& names, Accounts& accounts) {
  constexpr size_t kMostExplained = 64;
  std::vector<WorkAccount*> idle;
  for (auto& [id, device] : accounts.devices) {
    for (auto& [key, work] : device.work) {
      if (work.long_gaps.loss.count != 0) idle.push_back(&work);
    }
  }
  std::ranges::sort(idle, {}, [](const WorkAccount* work) {
    return std::pair(~work->long_gaps.loss.thread_ns, work->long_gaps.loss.worst.start_ns);
  });
  for (; idle.size() > kMostExplained; idle.pop_back())
    idle.back()->host_in = idle.back()->host_function = nullptr;

  for (WorkAccount* work : idle) {
    const Interval& gap = work->long_gaps.loss.worst;
    if (work->host_in != nullptr || !trace.is_ours(*gap.thread->process)) continue;
    DominantRangeFinder finder({gap.start_ns, gap.end_ns});
    for (const trace::Thread* thread : gap.thread->process->threads) {
      if (thread->tid == work->launcher)
        trace::replay_nested(trace, *thread, {gap.start_ns, gap.end_ns}, finder);
    }
    if (const RangeName* name = finder.dominant(says_where)) work->host_in = &names[*name];
    if (const RangeName* name = finder.dominant(is_own_function))
      work->host_function = &names[*name];
  }
}

}  // namespace furrow::analysis
