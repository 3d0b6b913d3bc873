// A made-up run for `diff`, which writes its own trace.
#pragma once

#include <cmath>
#include <deque>
#include <functional>
#include <map>
#include <random>

#include "analysis/diff/diff.h"
#include "support/scratch_trace.h"

namespace furrow::testing::diffs {

inline constexpr double kMs = 1e6;

// Each track has a clock of its own. Calls go to the track that was chosen last.
class Script {
 public:
  struct Sort {
    Domain domain = Domain::kRoctx;
    std::string op = "roctxRangePushA";
  };
  enum class Track : uint8_t { kThread, kRank, kDevice };

  explicit Script(uint64_t seed, std::string program = "made-up", uint32_t ranks = 0)
      : random(seed), program_(std::move(program)), ranks_(ranks) {
    scratch_.stream.run({program_}, "here", 0, 0);
    add(Track::kRank);
  }

  void add(Track kind) {
    const auto number = static_cast<uint32_t>(tracks_.size() + 1);
    if (kind == Track::kRank) {
      processes_.push_back(&scratch_.builder.process(
          number, {program_}, 0, ranks_ == 0 ? Rank{} : Rank{number - 1, ranks_}));
    }
    trace::Origin origin = processes_[kind == Track::kRank ? processes_.size() - 1 : 0]->origin();
    origin.tid = number;
    const trace::TrackId queue{trace::TrackKind::kQueue, 0, number};
    tracks_.push_back(
        {{scratch_.builder, origin, kind == Track::kDevice ? queue : trace::TrackId()}});
  }
  void on(size_t track) { at_ = track; }

  void pass(double ns) { tracks_[at_].now += static_cast<uint64_t>(std::llround(ns)); }
  void catch_up() { tracks_[at_].now = latest(); }
  [[nodiscard]] uint64_t latest() const {
    return std::ranges::max_element(tracks_, {}, &Lane::now)->now;
  }

  void begin(const std::string& name, const Sort& sort) {
    Lane& lane = tracks_[at_];
    const trace::StoredOperation*& stored = operations_[sort.op];
    if (stored == nullptr) stored = &range_named(scratch_.builder, sort.domain, sort.op);
    lane.writer.begin(*stored, with_place(name), lane.now);
  }
  void end(const Sort& sort) {
    tracks_[at_].writer.end(sort.domain, tracks_[at_].now);
    if (++ranges_ % 500 == 0) tracks_[at_].writer.flush();
  }

  void around(const std::string& name, const std::function<void()>& body) {
    begin(name, {});
    body();
    end({});
  }
  void call(const std::string& name, double ns, int times, const Sort& sort) {
    for (int time = 0; time < times; ++time) {
      begin(name, sort);
      pass(ns);
      end(sort);
    }
  }
  void call(const std::string& name, double ns, int times = 1) { call(name, ns, times, {}); }

  double uniform() { return static_cast<double>(random() >> 11) * 0x1p-53; }
  [[nodiscard]] trace::StreamWriter& stream() { return scratch_.stream; }

  analysis::diff::Profile finish(uint64_t events_per_share = 1 << 20) {
    for (Lane& lane : tracks_) lane.writer.flush();
    stream().clock({0, 0}, {latest() + 1, latest() + 1});
    if (outcome) stream().end(*outcome, latest());
    stream().flush();
    trace::Trace trace(scratch_.folder);
    trace.events_per_share = events_per_share;
    trace.set_filter(filter);
    return analysis::diff::profile_of(trace);
  }

  std::mt19937_64 random;
  std::optional<trace::Outcome> outcome = trace::Outcome{trace::Outcome::Kind::kExited, 0};
  trace::Filter filter;

 private:
  struct Lane {
    trace::Track writer;
    uint64_t now = 0;
  };

  std::string program_;
  uint32_t ranks_;
  ScratchTrace scratch_;
  std::vector<trace::ProcessBuilder*> processes_;
  std::map<std::string, const trace::StoredOperation*> operations_;
  std::deque<Lane> tracks_;
  size_t at_ = 0;
  uint64_t ranges_ = 0;
};

}  // namespace furrow::testing::diffs
