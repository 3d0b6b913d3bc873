// What samples alone tell of a run, with no events. holdups.cpp has the method.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/diagnose/account/loss.h"
#include "analysis/diagnose/samples/profile.h"

namespace furrow::analysis {

// Time in which threads were held up.
struct Holdup {
  Loss loss;             // only what the run had to wait for
  uint64_t seen_ns = 0;  // with the rest, which other work hid
  uint64_t lost_ns = 0;  // by which each rank, or else the run, would be shorter; summed over ranks
  ByMember by_rank;
  std::map<std::string, uint64_t> by_call;  // of `loss`; see Site::call

  void merge(const Holdup& other);
};

// Why a thread that could run had no CPU.
enum class Shortage : uint8_t { kTaken, kTooManyThreads, kRanksShare, kThrottled };

struct CpuHoldup : Holdup {
  // Each is the most that was seen.
  uint64_t threads = 0;  // that wanted the same CPUs at once
  uint64_t ranks = 0;    // that are allowed them
  uint64_t quota_millicpus = 0;
  uint64_t throttled_ns = 0;

  void merge(const CpuHoldup& other);
};

struct SampleAccount {
  std::map<Profile::Key, Holdup> waits;                        // for I/O and locks
  std::map<std::pair<Shortage, std::string>, CpuHoldup> cpus;  // by cause and allowed CPUs
  uint64_t ready_in_waits_ns = 0;  // the part of those in which a main thread had been spinning

  Profile work;             // on a CPU; by the innermost frame where the program has none
  uint64_t dormant_ns = 0;  // in which no thread works or is held up; summed over ranks
  Profile dormant;          // what threads are in then
  Profile on_peers;  // threads that share work, waiting for each other with no events to say why
  uint64_t active_ns = 0;  // of all threads that work, on a CPU or not

  // Of each thread that works beside another, with no events to tell how they share the work.
  std::vector<uint64_t> workers_cpu_ns;

  uint64_t stacks = 0;  // samples that have one
  uint64_t cut_stacks = 0;
  uint64_t cpu_samples = 0;
  uint64_t cost_ns = 0;       // of taking those, to the program
  uint64_t most_cost_ns = 0;  // on one thread

  void merge(const SampleAccount& later);

  // Whether there is enough to say that nothing else held the threads up.
  [[nodiscard]] bool is_telling() const { return active_ns >= kLeastNs; }
  // A few looks at a thread.
  static constexpr uint64_t kLeastNs = 40'000'000;
};

}  // namespace furrow::analysis
