// What training loops lose, summed over processes. training_account.cpp has the method.
#pragma once

#include <set>

#include "analysis/diagnose/account/loss.h"
#include "analysis/diagnose/samples/profile.h"

namespace furrow::analysis {

// Time that the interpreter or a compiler takes from steps after the warm-up.
struct Pauses {
  Loss loss;      // it counts steps
  Profile lines;  // of the program's, where they begin

  void merge(const Pauses& other) {
    loss.merge(other.loss);
    lines.merge(other.lines);
  }
};

struct Starvation {
  const RangeName* loader = nullptr;
  Loss loss;              // without the time in which a device has work
  uint64_t waits_ns = 0;  // with it
  uint64_t loop_ns = 0;

  // What datasets do meanwhile, on the loop's own thread and on others.
  Profile in_loop;
  Profile by_workers;
  uint64_t workers = 0;  // of one loop, on average over its waits
  ByMember by_rank;

  void merge(const Starvation& other);
};

struct OperatorTime {
  uint64_t count = 0;
  uint64_t total_ns = 0;
  ByName<Tally> lines;

  void merge(const OperatorTime& other) {
    count += other.count;
    total_ns += other.total_ns;
    merge_each(lines, other.lines);
  }
};

struct TrainingAccount {
  std::set<size_t> processes;  // that run a framework
  std::set<size_t> loops;      // those of them that have steps, or wait for a loader
  Starvation starvation;
  Pauses recompiling;
  Pauses collecting;
  Loss outside_operators;  // of the idle threads of a pool, in steady steps
  Profile outside_profile;
  ByName<OperatorTime> operators;

  void merge(const TrainingAccount& later);
  // By how much the run is longer for a time that is summed over loops, which run side by side.
  [[nodiscard]] uint64_t lost_by(const Loss& loss) const {
    return loss.thread_ns / std::max<uint64_t>(loops.size(), 1);
  }
};

}  // namespace furrow::analysis
