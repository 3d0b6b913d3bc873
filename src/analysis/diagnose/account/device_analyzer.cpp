#include "analysis/diagnose/account/device_analyzer.h"

#include <algorithm>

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
    Time& time = names_[RangeName::of(*range.label)];
    time.ns += window_.clamp(ending.ns) - window_.clamp(range.start_ns);
    time.start_ns = range.start_ns;
  }
  void suspend(const trace::Thread& thread, const trace::Range& range) {
    end(thread, range, {window_.to_ns}, 0);
  }

  // The innermost that fills most of the window, or null.
  [[nodiscard]] const RangeName* dominant() const {
    const std::pair<const RangeName, Time>* best = nullptr;
    for (const auto& entry : names_) {
      const bool fills = entry.second.ns > window_.length() / 2;
      if (fills && (best == nullptr || entry.second.start_ns > best->second.start_ns))
        best = &entry;
    }
    return best == nullptr ? nullptr : &best->first;
  }

 private:
  struct Time {
    uint64_t ns = 0;
    uint64_t start_ns = 0;
  };

  trace::Window window_;
  std::map<RangeName, Time> names_;
};

}  // namespace

DeviceAnalyzer::DeviceAnalyzer(Plan& plan, const trace::Share& share)
    : names_(plan.names),
      window_(share.window),
      counts_gaps_(plan.counts_gaps),
      samples_(plan.trace, plan.sites, share) {
  for (const trace::Thread* thread : share.threads) {
    if (!is_device_queue(*thread) || thread->chunks.empty()) continue;
    Device& device = devices_[thread->track.device];
    device.account = &accounts_.devices[{share.process->index, thread->track.device}];
    device.life = {std::min(device.life.from_ns, thread->chunks.front().first_ns),
                   std::max(device.life.to_ns, thread->chunks.back().last_ns)};
    device.now_ns = window_.clamp(device.life.from_ns);
    device.account->track = thread;
  }
}

void DeviceAnalyzer::next_chunk(const trace::Thread& thread) {
  current_ = &devices_.at(thread.track.device);
}

DeviceAnalyzer::WorkSlot& DeviceAnalyzer::find_slot(const trace::Label& label) {
  const size_t count = current_->slots.size();
  const std::string_view range = count < RangeNames::kMost ? label.tag(kRangeTag) : "";
  const NamePair key{
      count < 2 * RangeNames::kMost ? &names_[label] : &names_.overflow(label, "(other work)"),
      range.empty() ? nullptr : &names_[{std::string(range), "", Role::kAnnotation}]};
  const size_t thread_at = label.operation->position_of("thread");
  return current_->slots
      .try_emplace(
          key, WorkSlot{&current_->account->work[key], label.role() == Role::kKernel, thread_at})
      .first->second;
}

void DeviceAnalyzer::begin(const trace::Thread& thread, trace::Range& range,
                           const trace::Range* /*parent*/) {
  const trace::Label& label = *range.label;
  WorkSlot* work = &memo_of(label, [&]() -> WorkSlot& { return find_slot(label); });
  range.memo = work;
  const auto launcher =
      static_cast<uint32_t>(work->thread_at < label.arg_count ? range.args[work->thread_at] : 0);
  current_->edges.push_back({range.start_ns, true, launcher, work, &thread});
}

void DeviceAnalyzer::end(const trace::Thread& thread, const trace::Range& range,
                         trace::Ending ending, size_t /*depth*/) {
  const auto* work = static_cast<const WorkSlot*>(range.memo);
  ++work->account->count;
  work->account->total_ns += ending.ns - range.start_ns;
  if (range.label->has_value) work->account->bytes += range.args[0];
  current_->edges.push_back({ending.ns, false, 0, work, &thread});
}

void DeviceAnalyzer::pass_time(Device& device, uint64_t ns, const Edge* next) {
  ns = std::max(window_.clamp(ns), device.now_ns);
  const uint64_t from_ns = std::exchange(device.now_ns, ns);
  DeviceAccount& account = *device.account;
  if (ns == from_ns) return;
  if (device.kernels != 0) {
    account.kernel_ns += ns - from_ns;
  } else if (device.copies != 0) {
    account.copy_ns += ns - from_ns;
    device.last_copy.work->account->alone.add(ns - from_ns, {device.last_copy.track, from_ns, ns});
  } else if (counts_gaps_) {
    account.idle_ns += ns - from_ns;
    // What follows a gap at the end of a share is not known here.
    const Edge& beside = next != nullptr ? *next : device.last;
    if (beside.work == nullptr) return;
    WorkAccount& work = *beside.work->account;
    Loss& gaps = ns - from_ns < WorkAccount::kShortGapNs ? work.short_gaps : work.long_gaps;
    if (&gaps == &work.long_gaps && ns - from_ns > gaps.worst_ns) work.launcher = beside.launcher;
    gaps.add(ns - from_ns, {beside.track, from_ns, ns});
    if (Instants& host = samples_.of(beside.launcher); host.has_any_in({from_ns, ns})) {
      (&gaps == &work.long_gaps ? work.in_long_gaps : work.in_short_gaps)
          .merge(host.profile_of({from_ns, ns}));
    }
  }
}

void DeviceAnalyzer::reach(uint64_t ns) {
  const auto is_earlier = [](const Edge& left, const Edge& right) {
    return std::pair(left.ns, !left.is_start) < std::pair(right.ns, !right.is_start);
  };
  for (auto& [number, device] : devices_) {
    std::vector<Edge>& edges = device.edges;
    const auto added = edges.begin() + static_cast<ptrdiff_t>(device.sorted);
    if (!std::is_sorted(added, edges.end(), is_earlier)) std::sort(added, edges.end(), is_earlier);
    if (added != edges.begin() && added != edges.end()) {
      merged_.clear();
      std::merge(edges.begin(), added, added, edges.end(), std::back_inserter(merged_), is_earlier);
      edges.swap(merged_);
    }

    auto edge = edges.begin();
    for (; edge != edges.end() && edge->ns < ns; ++edge) {
      pass_time(device, edge->ns, &*edge);
      (edge->work->is_kernel ? device.kernels : device.copies) += edge->is_start ? 1 : ~uint64_t{0};
      if (edge->is_start) device.last = *edge;
      if (edge->is_start && !edge->work->is_kernel) device.last_copy = *edge;
    }
    edges.erase(edges.begin(), edge);
    device.sorted = edges.size();
  }
}

Accounts& DeviceAnalyzer::close() {
  reach(trace::Window::kForever);
  for (auto& [number, device] : devices_) {
    const bool goes_on = device.kernels + device.copies != 0;
    pass_time(device, goes_on ? window_.to_ns : device.life.to_ns, nullptr);
    device.account->life = {window_.clamp(device.life.from_ns), device.now_ns};
  }
  return accounts_;
}

void explain_gaps(const trace::Trace& trace, RangeNames& names, Accounts& accounts) {
  constexpr size_t kMostExplained = 64;
  std::vector<WorkAccount*> idle;
  for (auto& [id, device] : accounts.devices) {
    for (auto& [key, work] : device.work) {
      if (work.long_gaps.count != 0) idle.push_back(&work);
    }
  }
  std::ranges::sort(idle, {}, [](const WorkAccount* work) {
    return std::pair(~work->long_gaps.thread_ns, work->long_gaps.worst.start_ns);
  });
  for (; idle.size() > kMostExplained; idle.pop_back()) idle.back()->host_in = nullptr;

  for (WorkAccount* work : idle) {
    const Interval& gap = work->long_gaps.worst;
    if (work->host_in != nullptr || !trace.is_ours(*gap.thread->process)) continue;
    DominantRangeFinder finder({gap.start_ns, gap.end_ns});
    for (const trace::Thread* thread : gap.thread->process->threads) {
      if (thread->tid == work->launcher)
        trace::replay_nested(trace, *thread, {gap.start_ns, gap.end_ns}, finder);
    }
    if (const RangeName* name = finder.dominant()) work->host_in = &names[*name];
  }
}

}  // namespace furrow::analysis
