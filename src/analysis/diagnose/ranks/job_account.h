// Where each rank's time went, and who waited for whom. Its size does not grow with the messages.
#pragma once

#include <map>
#include <vector>

#include "analysis/diagnose/account/loss.h"
#include "analysis/diagnose/samples/profile.h"

namespace furrow::analysis {

// The time of the call that starts or ends a rank's part in its job: MPI_Init or MPI_Finalize.
struct BoundaryCall {
  uint64_t from_ns = trace::Window::kForever;
  uint64_t to_ns = 0;

  void merge(const BoundaryCall& other) {
    *this = {std::min(from_ns, other.from_ns), std::max(to_ns, other.to_ns)};
  }
  [[nodiscard]] bool is_seen() const { return to_ns != 0; }
  [[nodiscard]] uint64_t length() const { return is_seen() ? to_ns - from_ns : 0; }
};

// One rank's time in an annotation or a parallel region.
struct RangeTime {
  uint64_t count = 0;
  uint64_t total_ns = 0;
  uint64_t calls_ns = 0;  // in MPI, other than the next
  uint64_t init_finalize_ns = 0;
  uint64_t calls_in_teams_ns = 0;
  ByName<uint64_t> teams;

  void merge(const RangeTime& other);
};

// The same, over all ranks that enter it. Time outside MPI is what a rank has for work.
struct JobRange {
  uint64_t ranks = 0;
  uint64_t threads = 0;
  uint64_t count = 0;  // this and the next two are the most on any rank
  uint64_t longest_ns = 0;
  uint64_t most_outside_ns = 0;
  uint64_t outside_ns = 0;
  uint64_t threads_outside_ns = 0;  // each rank's, times its threads
  uint64_t serial_ns = 0;           // outside teams too
  ByName<uint64_t> teams;

  void add(const RangeTime& time, uint64_t pool_size);
  void merge(const JobRange& other);
};

// Times are those of its main thread.
struct RankAccount {
  bool communicates = false;
  bool uses_mpi = false;         // and not only process groups
  bool waits_on_device = false;  // in kernels, whose time is in none of these
  BoundaryCall start;
  BoundaryCall end;
  uint64_t calls_ns = 0;
  uint64_t calls_in_teams_ns = 0;
  uint64_t other_calls_ns = 0;          // of its other threads
  uint64_t between_polls_ns = 0;        // after one that found nothing, with no range between
  const RangeName* stuck_in = nullptr;  // a call that never returned
  uint64_t last_range_ns = 0;           // when one of any thread last ended
  ByName<RangeTime> ranges;

  // Set when its last share is in, which also empties `ranges`.
  const trace::Thread* main_thread = nullptr;
  size_t job = 0;
  trace::Window life{0, 0};
  uint64_t pool_size = 1;
  uint64_t thread_work_ns = 0;  // of the whole thread pool
  uint64_t busiest_ns = 0;
  uint64_t held_up_ns = 0;  // of its time outside MPI

  void merge(RankAccount& later);
  [[nodiscard]] uint64_t outside_ns() const;
};

enum class Awaited : uint8_t { kSender, kReceiver, kCollective, kGroup };

struct Wait {
  const trace::Thread* waiter = nullptr;
  Interval late;          // the thread that it waits for, and when
  uint64_t since_ns = 0;  // when the waiter last left this call
};

// A range that makes a rank late, or the code before one.
struct Cause {
  const RangeName* name = nullptr;
  const RangeName* within = nullptr;
  bool is_before = false;

  // By name, so that every run says the same.
  bool operator<(const Cause& other) const;
};

// Waiting, as estimated from samples, by where it comes from in the end.
struct Blame {
  std::map<Cause, uint64_t> causes;
  ByMember by_rank;
  uint64_t passed_on_ns = 0;  // by a rank that was waiting itself
  std::map<size_t, std::map<Cause, uint64_t>> causes_by_rank{};

  Profile held_up{};  // the part of the waiting that comes from the late rank's being held up
  // What the two did on their way to the waits that were looked into.
  Profile of_late{};
  Profile of_waiters{};
};

struct WaitAccount {
  static constexpr size_t kSampled = 16;

  struct Sample {
    Wait wait;
    uint64_t priority = 0;
  };

  Loss loss;
  ByMember by_late_rank;
  std::vector<Sample> samples;  // highest priority first
  Blame blame;                  // set after the last merge

  // `hash` serves as a random number that is the same on every run.
  void add(const Wait& wait, uint64_t hash);
  void merge(const WaitAccount& other);
  // Each with the waiting that it stands for.
  [[nodiscard]] std::vector<std::pair<Wait, uint64_t>> weighted_samples() const;

 private:
  void offer(const Sample& sample);
};

using WaitKey = std::pair<Awaited, uint64_t>;  // and the site

// The same wherever the trace is read. Short, since it is stored with most endpoints.
uint64_t site_id_of(const NamePair& site);

struct JobAccount {
  std::map<size_t, RankAccount> ranks;  // by process
  ByName<JobRange> ranges;
  std::map<uint64_t, NamePair> sites;  // a call and the annotation around it, by a hash of both
  std::map<WaitKey, WaitAccount> waits;
  Traffic traffic;
  uint64_t most_early_ns = 0;  // that a message came before it was sent

  void merge(JobAccount& later);
  [[nodiscard]] bool uses_mpi() const;
  // Time in MPI in which no rank is known to be late.
  [[nodiscard]] uint64_t unexplained_ns() const;
};

}  // namespace furrow::analysis
