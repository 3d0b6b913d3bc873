#include "analysis/ledger/device_keeper.h"

#include <algorithm>

#include "trace/replay.h"

namespace furrow::analysis {
namespace {

// How long each name lasts within a window, on one thread.
class Occupancy {
 public:
  explicit Occupancy(trace::Window window) : window_(window) {}

  void next_chunk(const trace::Thread& /*thread*/) {}
  // What a runtime calls inside a call is nothing that the program could change.
  void begin(const trace::Thread& /*thread*/, trace::Range& range, const trace::Range* parent) {
    if (parent != nullptr && parent->correlation() != 0) range.memo = this;
  }
  void end(const trace::Thread& /*thread*/, const trace::Range& range, trace::Ending ending,
           size_t /*depth*/) {
    constexpr size_t kMostNames = 4096;
    if (range.memo != nullptr || names_.size() == kMostNames) return;
    const trace::Label& label = *range.label;
    Tally& tally = names_[{label.name, label.operation->domain, role_of(*label.operation)}];
    tally.ns += window_.clamp(ending.ns) - window_.clamp(range.start_ns);
    tally.start_ns = range.start_ns;
  }
  void suspend(const trace::Thread& thread, const trace::Range& range) {
    end(thread, range, {window_.to_ns}, 0);
  }
  void span(const trace::Thread& /*thread*/, const trace::Event& /*event*/,
            trace::Ending /*ending*/) {}
  void mark(const trace::Thread& /*thread*/, const trace::Event& /*event*/) {}
  void counter(const trace::Thread& /*thread*/, const trace::Event& /*event*/) {}

  // The innermost that fills most of the window, or null.
  [[nodiscard]] const Place* main_place() const {
    const std::pair<const Place, Tally>* best = nullptr;
    for (const auto& entry : names_) {
      const bool fills = entry.second.ns > window_.length() / 2;
      if (fills && (best == nullptr || entry.second.start_ns > best->second.start_ns))
        best = &entry;
    }
    return best == nullptr ? nullptr : &best->first;
  }

 private:
  struct Tally {
    uint64_t ns = 0;
    uint64_t start_ns = 0;
  };

  trace::Window window_;
  std::map<Place, Tally> names_;
};

}  // namespace

DeviceKeeper::DeviceKeeper(Places& places, const trace::Share& share, bool counts_gaps)
    : places_(places), window_(share.window), counts_gaps_(counts_gaps) {
  for (const trace::Thread* thread : share.threads) {
    if (thread->track.kind != trace::TrackKind::kQueue || thread->chunks.empty()) continue;
    Device& device = devices_[thread->track.device];
    device.account = &ledger_.devices[{share.process->index, thread->track.device}];
    device.life = {std::min(device.life.from_ns, thread->chunks.front().first_ns),
                   std::max(device.life.to_ns, thread->chunks.back().last_ns)};
    device.now_ns = window_.clamp(device.life.from_ns);
    device.account->track = thread;
  }
}

void DeviceKeeper::next_chunk(const trace::Thread& thread) {
  current_ = &devices_.at(thread.track.device);
}

DeviceKeeper::Known& DeviceKeeper::meet(const trace::Label& label) {
  constexpr size_t kMostNames = 2048;  // a range can have a new name at every step
  const Role role = role_of(*label.operation);
  const size_t count = current_->known.size();
  const std::string_view range = count < kMostNames ? label.tag(kRangeTag) : "";
  const PlacePair key{
      &places_[{count < 2 * kMostNames ? label.name : "(other work)", label.operation->domain,
                role}],
      range.empty() ? nullptr : &places_[{std::string(range), "", Role::kAnnotation}]};
  const auto& args = label.operation->args;
  const auto thread_at = static_cast<size_t>(
      std::ranges::find(args, "thread", &trace::OperationInfo::Arg::name) - args.begin());
  return current_->known
      .try_emplace(key, Known{&current_->account->work[key], role == Role::kKernel, thread_at})
      .first->second;
}

void DeviceKeeper::begin(const trace::Thread& thread, trace::Range& range,
                         const trace::Range* /*parent*/) {
  const trace::Label& label = *range.label;
  if (label.memo == nullptr) label.memo = &meet(label);
  const auto* work = static_cast<const Known*>(range.memo = label.memo);
  const auto launcher =
      static_cast<uint32_t>(work->thread_at < label.arg_count ? range.args[work->thread_at] : 0);
  current_->edges.push_back({range.start_ns, true, launcher, work, &thread});
}

void DeviceKeeper::end(const trace::Thread& thread, const trace::Range& range, trace::Ending ending,
                       size_t /*depth*/) {
  const auto* work = static_cast<const Known*>(range.memo);
  ++work->account->count;
  work->account->total_ns += ending.ns - range.start_ns;
  if (range.label->has_value) work->account->bytes += range.args[0];
  current_->edges.push_back({ending.ns, false, 0, work, &thread});
}

void DeviceKeeper::pass_time(Device& device, uint64_t ns, const Edge* next) {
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
  }
}

void DeviceKeeper::reach(uint64_t ns) {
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

Ledger& DeviceKeeper::close() {
  reach(trace::Window::kForever);
  for (auto& [number, device] : devices_) {
    const bool goes_on = device.kernels + device.copies != 0;
    pass_time(device, goes_on ? window_.to_ns : device.life.to_ns, nullptr);
    device.account->life = {window_.clamp(device.life.from_ns), device.now_ns};
  }
  return ledger_;
}

void explain_gaps(const trace::Trace& trace, Places& places, Ledger& ledger) {
  constexpr size_t kMostExplained = 64;
  std::vector<WorkAccount*> idle;
  for (auto& [id, device] : ledger.devices) {
    for (auto& [key, work] : device.work) {
      if (work.long_gaps.count != 0) idle.push_back(&work);
    }
  }
  std::ranges::sort(idle, {}, [](const WorkAccount* work) {
    return std::pair(~work->long_gaps.thread_ns, work->long_gaps.worst.start_ns);
  });
  for (; idle.size() > kMostExplained; idle.pop_back()) idle.back()->host_in = nullptr;

  for (WorkAccount* work : idle) {
    const Moment& gap = work->long_gaps.worst;
    if (work->host_in != nullptr || !trace.is_ours(*gap.thread->process)) continue;
    Occupancy occupancy({gap.start_ns, gap.end_ns});
    for (const trace::Thread* thread : gap.thread->process->threads) {
      if (thread->tid == work->launcher)
        trace::replay_nested(trace, *thread, {gap.start_ns, gap.end_ns}, occupancy);
    }
    if (const Place* place = occupancy.main_place()) work->host_in = &places[*place];
  }
}

}  // namespace furrow::analysis
