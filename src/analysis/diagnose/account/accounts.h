// The account of time: where each thread's and each device's time went.
//
// Efficiencies and findings are all drawn from it, so that no instant is counted twice. The trace
// is cut into shares, each a stretch of one process, and these are read on all cores. Three
// analyzers see each share. ThreadAnalyzer attributes a thread's time to the ranges that it is in,
// and inside a team lets TeamSweep decide who waited for whom. DeviceAnalyzer divides a device's
// time into kernels, copies and gaps, and finds each gap's cause. RankAnalyzer adds up time in MPI,
// and notes the ends of messages, which are matched afterwards. The shares' accounts are then
// merged in order. They hold sums by name and no events, so their size does not grow with the
// length of the run.
//
// Samples add what a thread did in that time, as profiles. Where it was held up, by I/O, a lock or
// the lack of a CPU, the waiting that follows is taken out of the other losses, and goes to the
// SampleAccount's holdup of the same state and site.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "analysis/diagnose/account/device_account.h"
#include "analysis/diagnose/account/loss.h"
#include "analysis/diagnose/account/marked_steps.h"
#include "analysis/diagnose/account/period_statistics.h"
#include "analysis/diagnose/ranks/extra_work.h"
#include "analysis/diagnose/ranks/job_account.h"
#include "analysis/diagnose/samples/sample_account.h"
#include "analysis/diagnose/training/training_account.h"

namespace furrow::analysis {

// The waiting of others, attributed to the threads that reached a barrier late.
struct Lateness {
  Loss loss;
  ByMember by_member;

  // Of what the members did before the barrier.
  Profile of_all;
  Profile of_last;  // to come each time, as if all had done the same
  ByMember own_ns;  // without what held them up
  Profile held_up;  // the part of `loss` that comes from that

  void merge(const Lateness& other);
};

struct Contention {
  Loss waits;
  uint64_t knock_on_ns = 0;  // that others then waited for the delayed threads

  void merge(const Contention& other);
};

// All runs of one parallel region.
struct RegionAccount {
  const RangeName* within = nullptr;  // an annotation around one of its runs
  uint64_t count = 0;
  uint64_t total_ns = 0;
  uint64_t capacity_ns = 0;  // each run's time, times its threads
  uint64_t barriers = 0;     // that a whole team passed
  uint64_t tasks = 0;
  uint64_t task_ns = 0;
  ByMember work;

  // Each instant in which a member does not work is in one of these.
  Loss overhead;              // starting, ending and waking
  ByName<Lateness> lateness;  // by barrier
  ByName<Loss> alone;         // by what one thread did for the others
  ByName<Contention> locks;

  ByName<Loss> late_in;  // the same time as `lateness`, by what the late threads were in
  // Parts of `overhead`: waking with no CPU to run on, and waiting for a thread that does.
  uint64_t woken_ready_ns = 0;
  uint64_t behind_ready_ns = 0;

  void merge(const RegionAccount& other);

  // What is the runtime's own doing.
  [[nodiscard]] uint64_t runtime_ns() const {
    return saturating_sub(overhead.thread_ns, woken_ready_ns + behind_ready_ns);
  }
  // What a thread does between two barriers, or in one task.
  [[nodiscard]] uint64_t grain_ns() const;
  [[nodiscard]] bool is_grain_a_task() const {
    return tasks > barriers * work.size() && task_ns >= work.sum() / 16;
  }
  // Short enough for the runtime's own work to matter.
  [[nodiscard]] bool is_short() const { return grain_ns() < 500'000; }
  // So short that waiting comes from the runtime, and no better division of the work would help.
  [[nodiscard]] bool is_tiny() const { return grain_ns() < 20'000; }
  // Often enough that its overhead is not that of creating threads.
  [[nodiscard]] bool is_repeated() const { return std::max({count, barriers, tasks}) >= 20; }
};

// A range outside any team.
struct SerialAccount {
  const RangeName* name = nullptr;
  const RangeName* parent = nullptr;
  Loss total;
  uint64_t self_ns = 0;
  bool is_simple = false;  // its end only adds to the two times above

  void merge(const SerialAccount& other);
};

// Of a thread's time, with respect to a name.
enum class Part : uint8_t {
  kWhole,
  kSelf,        // outside its inner ranges
  kBefore,      // outside all ranges; with no name, after the last
  kOutsideMpi,  // all of it, with no name
  kByWorker,  // the same for a rank, where native code with no line counts for its caller in Python
};

struct ThreadAccount {
  trace::Window life{trace::Window::kForever, 0};
  uint64_t covered_ns = 0;                   // inside some range
  std::map<NamePair, SerialAccount> serial;  // by name and parent
  std::map<NamePair, Loss> gaps;  // outside all ranges, by the one before and the one after

  std::map<std::pair<const RangeName*, Part>, Profile> profiles;

  // Of the teams whose primary thread it was.
  ByMember work;
  std::map<std::pair<const RangeName*, uint64_t>, Loss> teams;  // by region and size

  // Its events, by what they cost to record.
  uint64_t annotations = 0;
  uint64_t callbacks = 0;
  uint64_t held_up_ns = 0;  // by a full ring

  void count_events(Role role, uint64_t count) {
    (is_plain(role) || is_mpi(role) ? annotations : callbacks) += count;
  }
  void merge(ThreadAccount& later);

  [[nodiscard]] const Profile& profile_of(const RangeName* name, Part part) const;
  [[nodiscard]] uint64_t pool_size() const { return work.size(); }  // its largest team
  [[nodiscard]] uint64_t judged_ns() const;
  // A profiler that records every call has them on idle threads too, where they only wait.
  [[nodiscard]] bool has_only_functions() const;
  // Of each thread of its pool. What its teams leave of `time_ns` is its own, serial work.
  [[nodiscard]] ByMember work_of_pool(uint64_t time_ns) const;
};

// The time that threads or devices had to work in.
struct Capacity {
  uint64_t ns = 0;        // summed over them
  double mean_count = 1;  // among which that was divided at any time
};

struct ThreadOrder {
  bool operator()(const trace::Thread* left, const trace::Thread* right) const {
    return left->index < right->index;
  }
};

struct StepCandidate {
  [[nodiscard]] bool beats(const StepCandidate& other) const {
    return std::tuple(step.is_marked, step.training.has_value(), total_ns, other.step.name) >
           std::tuple(other.step.is_marked, other.step.training.has_value(), other.total_ns,
                      step.name);
  }

  uint64_t total_ns = 0;  // inside its range
  Step step;
};

// What the ranks of one job had.
struct JobTime {
  uint64_t from_ns = 0;
  uint64_t ns = 0;  // without MPI_Init and MPI_Finalize
  uint64_t ranks = 0;
  uint64_t threads = 0;
};

struct Accounts {
  std::map<const trace::Thread*, ThreadAccount, ThreadOrder> threads;
  std::map<uint64_t, ThreadAccount> rank_primaries;  // ranks' serial time, by size of thread pool
  std::map<const trace::Thread*, ByName<PeriodStatistics>, ThreadOrder> periods;
  std::map<const trace::Thread*, MarkedSteps, ThreadOrder> marked_steps;
  std::optional<StepCandidate> step;  // the best of those, after which they are dropped
  JobAccount job;
  ByName<RegionAccount> regions;
  std::map<std::pair<size_t, int32_t>, DeviceAccount> devices;  // by process and number
  bool has_nested_teams = false;
  SampleAccount samples;
  TrainingAccount training;

  void merge(Accounts& later);
  [[nodiscard]] std::map<NamePair, WorkAccount> work_of_all_devices() const;
  // In which ranks could have left their calls, had they had a CPU.
  [[nodiscard]] uint64_t ready_in_mpi_ns() const {
    return std::min(job.unexplained_ns(), samples.ready_in_waits_ns);
  }
  // On all threads.
  [[nodiscard]] Profile profile_of(const RangeName* name, Part part = Part::kWhole) const;
  [[nodiscard]] bool stands_for_rank(const trace::Thread& thread) const;

  // Sets the rest, after the last merge.
  void settle(const trace::Trace& of);
  const trace::Trace* trace = nullptr;
  Capacity thread_capacity;
  Capacity device_capacity;
  Capacity rank_capacity;
  Capacity sampled_capacity;  // of the ranks, or of the run as one
  std::map<size_t, JobTime> job_times;

  ExtraWork extra_work;  // set once the causes of waits are found
};

}  // namespace furrow::analysis
