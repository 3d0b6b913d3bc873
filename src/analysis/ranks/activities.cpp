#include "analysis/ranks/activities.h"

#include <algorithm>
#include <deque>

#include "analysis/ledger/packing.h"
#include "base/parallel.h"
#include "trace/mpi_marks.h"
#include "trace/replay.h"

namespace furrow::analysis {

template <typename Visit>
void fields(Activities& of, Visit& visit) {
  visit(of.ranges, of.gaps, of.calls_ns, of.call, of.call_time, of.call_peers, of.events);
}

namespace {

class Watcher {
 public:
  Watcher(Places& places, trace::Window window)
      : places_(places), window_(window), now_ns_(window.from_ns) {}

  void next_chunk(const trace::Thread& /*thread*/) { marks_.clear(); }

  void begin(const trace::Thread& /*thread*/, trace::Range& range, const trace::Range* /*parent*/) {
    ++seen_.events;
    const Place* place = place_of(*range.label);
    const Frame* above = frames_.empty() ? nullptr : &frames_.back();
    // What a runtime does inside a call or a team is nothing that the program could change.
    const bool is_call = is_mpi(place->role) && place->role != Role::kJobStart;
    const bool is_inner = above != nullptr && !is_programs_own(above->key.first->domain);
    if (above != nullptr && above->is_call) return;
    if (is_inner && !is_call && !is_programs_own(place->domain)) return;

    pass_time(range.start_ns, place);
    const Place* within = nullptr;
    if (above != nullptr) within = is_inner ? above->key.second : above->key.first;
    frames_.push_back({{place, within}, is_call});
    peers_.clear();
    range.memo = const_cast<Place*>(place);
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
    if (event.label->memo == nullptr) event.label->memo = &marks_.emplace_back(*event.label);
    const auto& mark = *static_cast<const trace::MpiMark*>(event.label->memo);
    if (!mark.is_message() || peers_.size() == kMostPeers) return;
    const uint64_t peer = mark.get(trace::MpiMark::Arg::kPeer, event.args);
    if (std::ranges::count(peers_, peer) == 0) peers_.push_back(peer);
  }

  void span(const trace::Thread& /*thread*/, const trace::Event& /*event*/,
            trace::Ending /*ending*/) {}
  void counter(const trace::Thread& /*thread*/, const trace::Event& /*event*/) {}

  Activities close() {
    pass_time(window_.to_ns, nullptr);
    return std::move(seen_);
  }

 private:
  struct Frame {
    PlacePair key;
    bool is_call;
  };

  const Place* place_of(const trace::Label& label) {
    constexpr size_t kMostNames = 2048;
    if (label.memo == nullptr) {
      const Role role = role_of(*label.operation);
      const bool is_spare = role == Role::kAnnotation && seen_.ranges.size() >= kMostNames;
      label.memo = const_cast<Place*>(
          &places_[{is_spare ? "(other ranges)" : label.name, label.operation->domain, role}]);
    }
    return static_cast<const Place*>(label.memo);
  }

  void pass_time(uint64_t ns, const Place* next) {
    ns = std::max(window_.clamp(ns), now_ns_);
    const uint64_t passed = ns - std::exchange(now_ns_, ns);
    if (passed == 0) return;
    if (frames_.empty()) {
      seen_.gaps[next] += passed;
    } else {
      (frames_.back().is_call ? seen_.calls_ns : seen_.ranges[frames_.back().key]) += passed;
    }
  }

  Places& places_;
  trace::Window window_;
  uint64_t now_ns_;
  std::vector<Frame> frames_;
  std::deque<trace::MpiMark> marks_;  // of the chunk
  std::vector<uint64_t> peers_;       // of the call
  Activities seen_;
};

}  // namespace

std::vector<Activities> ActivityReader::ask(const std::vector<Moment>& stretches) {
  return stretches.empty() ? std::vector<Activities>() : exchange(stretches);
}

void ActivityReader::serve() {
  while (!exchange({}).empty()) {
  }
}

std::vector<Activities> ActivityReader::exchange(std::vector<Moment> stretches) {
  unpack(team_.broadcast(pack(stretches)), trace_, places_, stretches);
  std::map<size_t, Activities> answers;
  work_in_order(stretches.size(), [&](size_t at) -> InTurn {
    const Moment& stretch = stretches[at];
    if (!trace_.is_ours(*stretch.thread->process)) return [] {};
    const trace::Window& kept = trace_.filter.window;
    const trace::Window window{kept.clamp(stretch.start_ns), kept.clamp(stretch.end_ns)};
    Watcher watcher(places_, window);
    // A little more, so as to see the range that follows.
    trace::replay_nested(trace_, *stretch.thread, {window.from_ns, kept.clamp(window.to_ns + 1)},
                         watcher);
    return [&answers, at, seen = watcher.close()] { answers[at] = seen; };
  });
  team_.reduce([&] { return pack(answers); },
               [&](std::string_view bytes) {
                 std::map<size_t, Activities> theirs;
                 unpack(bytes, trace_, places_, theirs);
                 answers.merge(theirs);
               });

  std::vector<Activities> in_order(stretches.size());
  for (auto& [at, answer] : answers) in_order.at(at) = std::move(answer);
  return in_order;
}

}  // namespace furrow::analysis
