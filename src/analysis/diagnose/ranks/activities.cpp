#include "analysis/diagnose/ranks/activities.h"

#include <algorithm>

#include "analysis/diagnose/samples/serialize.h"
#include "analysis/diagnose/samples/share_samples.h"
#include "analysis/reading.h"
#include "base/parallel.h"

namespace furrow::analysis {

FURROW_SERIALIZE(Activities, ranges, gaps, calls_ns, call, call_time, call_peers, own, held_up,
                 events)

namespace {

class ActivityCollector : public MpiMarkConsumer {
 public:
  ActivityCollector(RangeNames& names, trace::Window window)
      : names_(names), window_(window), now_ns_(window.from_ns) {}

  void begin(const trace::Thread& /*thread*/, trace::Range& range, const trace::Range* /*parent*/) {
    ++seen_.events;
    const RangeName* name = name_of(*range.label);
    const Frame* above = frames_.empty() ? nullptr : &frames_.back();
    // What a runtime does inside a call or a team is nothing that the program could change.
    const bool is_call = is_mpi(name->role) && name->role != Role::kJobStart;
    const bool is_inner = above != nullptr && above->key.first->role != Role::kAnnotation;
    if (above != nullptr && above->is_call) return;
    if (is_inner && !is_call && name->role != Role::kAnnotation) return;

    pass_time(range.start_ns, name);
    const RangeName* within = nullptr;
    if (above != nullptr) within = is_inner ? above->key.second : above->key.first;
    frames_.push_back({{name, within}, is_call});
    peers_.clear();
    range.memo = const_cast<RangeName*>(name);
  }

  void end(const trace::Thread& /*thread*/, const trace::Range& range, trace::Ending ending,
           size_t /*depth*/) {
    if (range.memo == nullptr) return;
    pass_time(ending.ns, nullptr);
    const auto frame = std::find_if(frames_.rbegin(), frames_.rend(), [&](const Frame& each) {
      return each.key.first == range.memo;
    });
    const trace::Window time{window_.clamp(range.start_ns), now_ns_};
    if (frame->is_call && time.length() > seen_.call_time.length()) {
      seen_.call = frame->key;
      seen_.call_time = time;
      seen_.call_peers = peers_;
    }
    frames_.erase(frame.base() - 1);
  }

  void suspend(const trace::Thread& thread, const trace::Range& range) {
    end(thread, range, {window_.to_ns}, 0);
  }

  void mark(const trace::Thread& /*thread*/, const trace::Event& event) {
    constexpr size_t kMostPeers = 8;
    const trace::MpiMark& mark = mpi_mark_of(*event.label);
    if (!mark.is_message() || peers_.size() == kMostPeers) return;
    const uint64_t peer = mark.get(trace::MpiMark::Arg::kPeer, event.args);
    if (std::ranges::count(peers_, peer) == 0) peers_.push_back(peer);
  }

  Activities close() {
    pass_time(window_.to_ns, nullptr);
    return std::move(seen_);
  }

 private:
  struct Frame {
    NamePair key;
    bool is_call;
  };

  const RangeName* name_of(const trace::Label& label) {
    return &memo_of(label, [&]() -> const RangeName& {
      const bool is_overflow = is_plain(label.role()) && seen_.ranges.size() >= RangeNames::kMost;
      return is_overflow ? names_.overflow(label) : names_[label];
    });
  }

  void pass_time(uint64_t ns, const RangeName* next) {
    ns = std::max(window_.clamp(ns), now_ns_);
    const uint64_t passed = ns - std::exchange(now_ns_, ns);
    if (passed == 0) return;
    if (frames_.empty()) {
      seen_.gaps[next] += passed;
    } else {
      (frames_.back().is_call ? seen_.calls_ns : seen_.ranges[frames_.back().key]) += passed;
    }
  }

  RangeNames& names_;
  trace::Window window_;
  uint64_t now_ns_;
  std::vector<Frame> frames_;
  std::vector<uint64_t> peers_;  // of the call
  Activities seen_;
};

void add_samples(const trace::Trace& trace, Sites& sites, const trace::Thread& main,
                 trace::Window window, Activities& seen) {
  const trace::Window around{saturating_sub(window.from_ns, kBetweenLooksNs),
                             window.to_ns + kBetweenLooksNs};
  std::map<size_t, Profile> held_up;  // by thread
  read_samples(trace, *main.process->twin, trace::during(around), [&](const trace::Sample& sample) {
    if (sample.thread->twin == nullptr) return;
    const Profile::Key key = sites.key_of(sample);
    uint64_t ns = window.clamp(sample.time_ns) - window.clamp(sample.start_ns());
    if (is_on_cpu(sample.state)) ns = window.holds(sample.time_ns - 1) ? sample.weight_ns : 0;
    if (sample.state == ThreadState::kReady) ns = sample.weight_ns;
    if (ns == 0) return;
    if (is_holdup(key.first)) held_up[sample.thread->index].add(key, ns);
    if (is_own(key.first) && sample.thread == main.twin) seen.own.add(key, ns);
  });
  for (auto& [thread, profile] : held_up) {
    if (profile.ns() > seen.held_up.ns()) seen.held_up = std::move(profile);
  }
}

}  // namespace

std::vector<Activities> ActivityReader::ask(const std::vector<Interval>& intervals) {
  return intervals.empty() ? std::vector<Activities>() : exchange(intervals);
}

void ActivityReader::serve() {
  while (!exchange({}).empty()) {
  }
}

std::vector<Activities> ActivityReader::exchange(std::vector<Interval> intervals) {
  const std::string asked = readers_.broadcast(pack_compressed(intervals));
  intervals = unpack_as<std::vector<Interval>>(asked, trace_, nullptr);
  std::map<size_t, Activities> answers;
  work_in_order(intervals.size(), [&](size_t at) -> InTurn {
    const Interval& interval = intervals[at];
    if (!trace_.is_ours(*interval.thread->process)) return [] {};
    const trace::Window& kept = trace_.filter.window;
    const trace::Window window{kept.clamp(interval.start_ns), kept.clamp(interval.end_ns)};
    ActivityCollector collector(names_, window);
    // A little more, so as to see the range that follows.
    trace::replay_nested(trace_, *interval.thread, {window.from_ns, kept.clamp(window.to_ns + 1)},
                         collector);
    Activities seen = collector.close();
    if (const trace::Process* sampled = interval.thread->process->twin)
      add_samples(trace_, *sites_.of(*sampled), *interval.thread, window, seen);
    return [&answers, at, seen] { answers[at] = seen; };
  });
  reduce(readers_, trace_, &names_, answers, [&](auto later) { answers.merge(later); });

  std::vector<Activities> in_order(intervals.size());
  for (auto& [at, answer] : answers) in_order.at(at) = std::move(answer);
  return in_order;
}

}  // namespace furrow::analysis
