#include "analysis/diagnose/account/host_calls.h"

#include <ranges>

#include "analysis/reading.h"

namespace furrow::analysis {
namespace {

// Of one thread in one gap. The device is idle, so all but the first return at once.
constexpr size_t kMostWaitsInGap = 64;

// Ranges of different domains may cross, so the one that ends need not be the last.
void remove_last(auto& open, const RangeName* name, auto name_in) {
  const auto found = std::ranges::find(open.rbegin(), open.rend(), name, name_in);
  if (found != open.rend()) open.erase(found.base() - 1);
}

}  // namespace

const RangeName& HostCalls::name_of(const trace::Label& label) {
  return memo_of(label, [&]() -> const RangeName& {
    key_.assign(1, static_cast<char>(label.role())).append(label.name);
    if (const auto found = known_.find(key_); found != known_.end()) return *found->second;
    // An API has only so many functions, but a program may name each range anew.
    if (known_.size() >= (is_api_call(label.role()) ? 8 : 4) * RangeNames::kMost)
      return names_.overflow(label);
    return *(known_[key_] = &names_[label]);
  });
}

void HostCalls::enter(trace::Range& range) {
  const trace::Label& label = *range.label;
  const Role role = label.role();
  if (is_api_call(role)) return enter_call(range);
  if (role == Role::kFunction && !is_programs_function(role, label.place.get())) return;
  const RangeName* name = &name_of(label);
  range.memo = const_cast<RangeName*>(name);
  if (role == Role::kOperator) {
    auto& open = current_->operators;
    const RangeName* outer =
        open.empty() || open.back().outer == nullptr ? name : open.back().outer;
    open.push_back({name, label.detail() == Detail::kCompound ? nullptr : outer});
  } else {
    (role == Role::kFunction ? current_->functions : current_->annotations).push_back(name);
  }
}

void HostCalls::enter_call(trace::Range& range) {
  ThreadLog& log = *current_;
  const Role role = range.label->role();
  const uint64_t correlation = range.correlation();
  if (correlation == 0 && role != Role::kDeviceWait) return;
  has_any_ = true;
  range.memo = this;
  const bool is_in_logged =
      !log.calls.empty() && log.calls.back().time.to_ns == trace::Window::kForever;
  // What a runtime calls inside a call is a part of that, unless it is a launch in its own right.
  if (log.call_depth++ != 0) {
    if (role != Role::kLaunch) return;
    if (is_in_logged) {
      Call& outer = log.calls.back();
      if (outer.correlation == correlation || outer.site.call->role == Role::kDeviceWait) return;
      outer.time.to_ns = range.start_ns;
    }
  }
  if (only_ != nullptr && correlation != only_->before.correlation &&
      correlation != only_->after.correlation &&
      (role != Role::kDeviceWait || log.calls.size() > 2 * kMostWaitsInGap))
    return;

  WaitSite site{&name_of(*range.label)};
  if (!log.functions.empty()) site.in_function = log.functions.back();
  if (!log.operators.empty()) {
    const auto [name, outer] = log.operators.back();
    site.in_operator = outer != nullptr ? outer : name;
  } else if (!log.annotations.empty()) {
    site.within = log.annotations.back();
  }
  log.calls.push_back({{range.start_ns, trace::Window::kForever}, correlation, site});
}

void HostCalls::leave(const trace::Range& range, uint64_t ns) {
  ThreadLog& log = *current_;
  if (range.memo == this) {
    if (--log.call_depth == 0 && !log.calls.empty())
      log.calls.back().time.to_ns = std::min(log.calls.back().time.to_ns, ns);
    return;
  }
  const auto* name = static_cast<const RangeName*>(range.memo);
  if (name->role == Role::kOperator) return remove_last(log.operators, name, &OpenOperator::name);
  remove_last(name->role == Role::kFunction ? log.functions : log.annotations, name,
              std::identity());
}

void HostCalls::forget_before(uint64_t ns) {
  for (auto& [tid, log] : threads_) {
    while (!log.calls.empty() && log.calls.front().time.to_ns < ns) log.calls.pop_front();
  }
}

void HostCalls::visit(uint32_t tid, const Gap& gap, uint64_t until_ns, const auto& use) const {
  const auto log = threads_.find(tid);
  if (log == threads_.end()) return;
  const std::deque<Call>& calls = log->second.calls;
  auto call = std::ranges::lower_bound(calls, gap.time.from_ns, {},
                                       [](const Call& each) { return each.time.to_ns; });
  while (call != calls.end() && call->time.from_ns <= until_ns && use(*call)) ++call;
}

GapCause HostCalls::cause_of(const Gap& gap) const {
  const auto [from_ns, to_ns] = gap.time;
  const Call* launch = nullptr;
  visit(gap.after.tid, gap, to_ns + Gap::kSkewNs, [&](const Call& call) {
    if (call.correlation != 0 && call.correlation == gap.after.correlation) launch = &call;
    return launch == nullptr;
  });
  if (launch == nullptr) return {};

  GapCause cause{true, gap.time.clamp(launch->time.to_ns) - from_ns};
  const auto add_wait = [&](const Call& call, uint32_t tid, trace::Window time) {
    cause.blocked_ns += time.length();
    if (time.length() <= cause.wait.length()) return;
    cause.site = call.site;
    cause.wait = time;
    cause.waiter = tid;
  };
  const auto add_waits_of = [&](uint32_t tid) {
    size_t waits = 0;
    visit(tid, gap, launch->time.from_ns, [&](const Call& call) {
      // A copy has blocked if its call ends after its own work.
      const bool is_wait = call.site.call->role == Role::kDeviceWait ||
                           (gap.before.may_block && call.correlation == gap.before.correlation);
      if (!is_wait || call.time.to_ns > launch->time.from_ns) return true;
      add_wait(call, tid, call.time);
      cause.has_drained = true;
      return ++waits < kMostWaitsInGap;
    });
  };
  add_waits_of(gap.after.tid);
  if (gap.before.tid != gap.after.tid) add_waits_of(gap.before.tid);
  // A copy that blocks keeps its thread before its work begins too, as for pageable memory.
  if (gap.after.may_block && launch->time.to_ns > to_ns)
    add_wait(*launch, gap.after.tid, {gap.time.clamp(launch->time.from_ns), to_ns});
  return cause;
}

GapCause look_up_cause(const trace::Trace& trace, const trace::Process& process, RangeNames& names,
                       const Gap& gap) {
  HostCalls calls(names, &gap);
  for (const trace::Thread* thread : process.threads) {
    if (thread->is_device() || (thread->tid != gap.before.tid && thread->tid != gap.after.tid))
      continue;
    trace::replay_nested(trace, *thread, {gap.time.from_ns, gap.time.to_ns + Gap::kSkewNs}, calls);
  }
  return calls.cause_of(gap);
}

}  // namespace furrow::analysis
