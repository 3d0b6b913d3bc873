// Why a run took as long as it did. docs/diagnosing.md has the method.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/diagnose/training/training.h"
#include "trace/cluster/rank_group.h"
#include "trace/format/place.h"
#include "trace/read/pass.h"

namespace furrow::analysis {

struct DiagnosisOptions {
  double least_share = 0.05;  // of the time, that one kind must lose to be reported
  // How messages are matched, which changes no result.
  uint64_t events_per_bin = 1 << 17;
  size_t most_in_memory = 64 << 20;  // bytes; the rest waits in a temporary file
};

// The POP metrics: parallel = load_balance * communication.
struct Factors {
  double parallel = 1;
  double load_balance = 1;
  double communication = 1;
};

// POP's hybrid model, in which each metric of a job is the product of these two.
struct Levels {
  uint64_t ranks = 0;
  Factors process;
  Factors thread;
};

struct Efficiency : Factors {
  uint64_t threads = 0;
  std::optional<Levels> levels{};
};

// What efficiency is computed from: the best that the trace has to tell work from waiting.
enum class Basis : uint8_t { kNone, kRanges, kRuntime, kDevices, kRanks };

struct RegionEfficiency : Efficiency {
  std::string name;
  uint64_t count = 0;
  uint64_t total_ns = 0;
};

// A device's, by cause.
struct IdleTime {
  uint64_t host_late_ns = 0;      // the next work had not been launched
  uint64_t synchronizing_ns = 0;  // the same, because the host had waited for a device
  uint64_t other_stream_ns = 0;   // the next work waited for another stream
  uint64_t rest_ns = 0;           // it was queued, or its launch is not in the trace

  [[nodiscard]] uint64_t ns() const {
    return host_late_ns + synchronizing_ns + other_stream_ns + rest_ns;
  }
};

// The parts of the time from a device's first work to its last.
struct DeviceUse {
  std::string name;
  const trace::Process* process = nullptr;
  uint64_t computing_ns = 0;
  uint64_t exposed_communication_ns = 0;  // with no other kernel running
  uint64_t copy_ns = 0;                   // with no kernel running
  IdleTime idle;
  uint64_t collectives = 0;  // how many of its kernels communicate

  [[nodiscard]] uint64_t kernel_ns() const { return computing_ns + exposed_communication_ns; }
  [[nodiscard]] uint64_t busy_ns() const { return kernel_ns() + copy_ns; }
  [[nodiscard]] uint64_t total_ns() const { return busy_ns() + idle.ns(); }
};

// Kernels of all devices.
struct KernelGroup {
  std::string name;  // empty for those that no operator launched
  uint64_t count = 0;
  uint64_t total_ns = 0;
  double share = 0;  // of all kernels' time
};

// A stretch of time on one thread.
struct Interval {
  void serialize(auto& archive) { archive(thread, start_ns, end_ns); }

  const trace::Thread* thread = nullptr;
  uint64_t start_ns = 0;
  uint64_t end_ns = 0;
};

// Where a thread was when the recording ended.
struct ThreadStack {
  std::string who;                   // as in "rank 2" or "thread 4711"
  std::vector<trace::Place> frames;  // innermost first
};

struct Finding {
  std::string_view kind;
  std::string_view title;
  std::string where;
  std::string source;
  std::string within;
  uint64_t lost_ns = 0;    // by which the run would be shorter without it
  uint64_t thread_ns = 0;  // the same, summed over threads
  double share = 0;
  std::vector<std::string> evidence;
  std::string advice;
  Interval example;
  std::vector<uint32_t> ranks;  // to blame, worst first
  std::string waits_in;         // the MPI call in which the others pay for it
  std::string doubt{};          // another cause that the trace cannot rule out
  std::string about{};     // the name of a range, if `where` ends with one, as "after NAME" does
  std::string function{};  // of the program's, to blame; empty if samples do not tell
  std::string function_source{};      // "a.c:42", if one line of it stands out
  std::vector<ThreadStack> stacks{};  // of those in a deadlock
  bool is_from_samples = false;       // which cannot tell one long wait from many brief ones
};

struct Traffic {
  uint64_t sent = 0;
  uint64_t received = 0;
  uint64_t matched = 0;
  uint64_t out_of_order = 0;       // of those: received before they were sent
  uint64_t with_absent_ranks = 0;  // of the unmatched
  uint64_t bytes_sent = 0;
  uint64_t bytes_received = 0;
  uint64_t collectives = 0;          // that are seen on all of their ranks
  uint64_t partial_collectives = 0;  // the others

  [[nodiscard]] uint64_t unmatched() const { return sent + received - 2 * matched; }
};

struct Job {
  uint32_t ranks = 0;
  std::vector<uint32_t> missing_ranks;
  std::vector<uint32_t> unfinished_ranks;  // that never reached MPI_Finalize
  uint64_t init_ns = 0;
  uint64_t finalize_ns = 0;
  Traffic traffic;
  bool uses_mpi = true;          // and not only process groups
  bool is_traffic_known = true;  // some tools record MPI's calls, and not what they exchange
};

// As in "ranks 0-3, 7". They must be in order.
std::string readable_ranks(const std::vector<uint32_t>& ranks);

struct Step {
  struct Outlier {
    uint64_t index;  // from 1, or the mark's own number
    uint64_t start_ns;
    uint64_t duration_ns;
    std::string cause{};  // of a training step, if one makes half of the excess
    uint64_t cause_ns = 0;
  };

  struct Drift {
    uint64_t first_ns;
    uint64_t last_ns;

    [[nodiscard]] double change() const {
      return static_cast<double>(last_ns) / static_cast<double>(first_ns) - 1;
    }
  };

  struct Point {
    uint64_t index;
    uint64_t count;
    uint64_t start_ns;
    uint64_t mean_ns;
    uint64_t max_ns;
    StepParts parts{};  // of `mean_ns`, for training steps
  };

  std::string name;
  const trace::Thread* thread = nullptr;
  uint64_t count = 0;
  uint64_t median_ns = 0;
  std::vector<std::string> remarks;
  std::vector<Outlier> outliers;  // slowest first
  std::optional<Drift> drift;
  std::vector<Point> series;
  bool is_marked = false;  // by a profiler, with numbers and ends of their own
  std::optional<Training> training;
};

// CPU time in a function or on a line of the program's, with the system's code that it calls.
struct HotSpot {
  std::string function;
  std::string module;
  std::string source;  // of a line: "a.c:42"
  uint64_t cpu_ns = 0;
  double share = 0;  // of Hottest::cpu_ns
};

// Where the work is, which spinning is not.
struct Hottest {
  uint64_t samples = 0;
  uint64_t cpu_ns = 0;
  std::vector<HotSpot> functions;  // hottest first, as the lines are
  std::vector<HotSpot> lines;
};

struct Overhead {
  uint64_t events = 0;
  uint64_t samples = 0;       // that interrupted a thread
  uint64_t recording_ns = 0;  // an estimate, which includes the next three
  uint64_t sampling_ns = 0;
  uint64_t processes_ns = 0;  // of starting in each process and thread, and of forking
  uint64_t launch_ns = 0;     // that `record` takes before and after the program
  uint64_t waiting_ns = 0;
  std::optional<uint64_t> collector_ns;  // with the sampler's; no part of the figures above
  double share = 0;                      // on the thread that paid most
};

// What is said in place of findings.
struct Conclusion {
  std::string title;
  std::string reason;
  bool is_clean = false;  // all waiting was judged, and little time is lost
};

struct Diagnosis {
  uint64_t duration_ns = 0;  // of the time that was judged
  Basis basis = Basis::kNone;
  Efficiency efficiency;
  std::vector<RegionEfficiency> regions;  // longest first
  std::vector<Finding> findings;          // largest first
  std::vector<DeviceUse> devices;
  std::vector<KernelGroup> kernels_by_kind;  // longest first, as are the next
  std::vector<KernelGroup> kernels_by_operator;
  std::optional<Job> job;
  std::optional<Step> step;
  std::vector<OperatorLines> operators;  // longest first
  std::optional<Hottest> hottest;        // if any thread was sampled at work
  Overhead overhead;                     // none for an imported trace
  std::vector<std::string> caveats;
  std::vector<std::string> unjudged;  // each says what, why, and what to do about it
  std::optional<Conclusion> verdict;  // if there are no findings
};

// Threads wait for each other, so a filter that chooses a thread chooses its whole process here.
// A filter of names chooses among the findings.
Diagnosis diagnose(trace::Trace& trace, const DiagnosisOptions& options,
                   const trace::Progress& progress = {});
// All the readers that opened the trace together call this. Only the first gets the result.
Diagnosis diagnose(cluster::RankGroup& readers, trace::Trace& trace,
                   const DiagnosisOptions& options, const trace::Progress& progress = {});

// For running beside other passes, where the filter allows. `result` is set when they finish.
bool can_share_reading(const trace::Filter& filter);
std::vector<trace::Pass> diagnosis_passes(const trace::Trace& trace,
                                          const DiagnosisOptions& options, Diagnosis& result);

}  // namespace furrow::analysis
