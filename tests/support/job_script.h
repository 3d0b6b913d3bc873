// Plays an MPI job with times that are set by hand, and diagnoses it.
#pragma once

#include <gmock/gmock.h>

#include <deque>

#include "analysis/diagnose/diagnosis.h"
#include "common/model/mpi_requests.h"
#include "support/sampled_activity.h"
#include "support/scratch_trace.h"

namespace furrow::testing {

inline constexpr uint64_t kMs = 1'000'000;

struct Blamed {
  std::string_view kind;
  std::string where;
  std::vector<uint32_t> ranks;
  double lost_ms;

  bool operator==(const Blamed&) const = default;
  friend std::ostream& operator<<(std::ostream& out, const Blamed& brief) {
    return out << brief.kind << ", " << brief.where << ", " << ::testing::PrintToString(brief.ranks)
               << ", " << brief.lost_ms;
  }
};

// Each rank has a clock of its own. Messages take no time, and must be sent before they are
// received.
class JobScript {
 public:
  explicit JobScript(uint32_t size) : size_(size) {
    scratch_.tick_in_nanoseconds();
    launch();
  }

  // Ranks come to MPI_Init one after the other.
  void launch() {
    const uint64_t start_ns = latest() + 1000 * kMs;
    first_ = ranks_.size();
    sequences_.clear();
    collectives_ = 0;
    each([&](uint32_t rank) {
      const auto pid = static_cast<uint32_t>(ranks_.size() + 1);
      auto& process = scratch_.builder.process(pid, {"job"}, start_ns, {rank, size_});
      ranks_.push_back(
          {process, process.thread(pid), process.thread(1000 + pid), start_ns + rank * kMs});
      call(rank, "MPI_Init", [&] { at(rank).now = start_ns + 500 * kMs; });
    });
  }

  void each(const std::function<void(uint32_t)>& body) const {
    for (uint32_t rank = 0; rank < size_; ++rank) body(rank);
  }

  void push(uint32_t rank, const std::string& name) {
    begin(at(rank).main, operation("roctxRangePushA"), name, at(rank).now, {});
  }
  void pop(uint32_t rank) { at(rank).main.end(Domain::kRoctx, at(rank).now); }
  void work(uint32_t rank, const std::string& name, uint64_t ms) {
    if (!name.empty()) push(rank, name);
    at(rank).now += ms * kMs;
    if (!name.empty()) pop(rank);
  }

  // Work outside any range of its own, with samples.
  void spend(uint32_t rank, uint64_t ms, trace::ThreadState state, const std::string& function) {
    add_activity(samples(rank), pid_of(rank), at(rank).now, ms, state, in(function));
    at(rank).now += ms * kMs;
  }
  // Samples of the ranks spinning in the calls that `body` makes.
  void spin_in(const std::string& function, const std::function<void()>& body) {
    std::vector<uint64_t> before;
    each([&](uint32_t rank) { before.push_back(now(rank)); });
    body();
    each([&](uint32_t rank) {
      add_activity(samples(rank), pid_of(rank), before[rank], (now(rank) - before[rank]) / kMs,
                   trace::ThreadState::kSpinning, in(function, trace::Layer::kRuntime));
    });
  }
  void bind(uint32_t rank, const std::string& cpus) { samples(rank).cpus[pid_of(rank)] = cpus; }

  // A team of two. `then` runs on the first, after its work.
  void parallel(
      uint32_t rank, uint64_t first_ms, uint64_t second_ms,
      const std::function<void()>& then = [] {}) {
    Process& process = at(rank);
    const uint64_t start_ns = process.now;
    begin(process.main, operation("parallel"), "parallel @ f", start_ns, {++team_, 2});
    begin(process.main, operation("implicit_task"), "task @ f", start_ns, {team_, 0, 2});
    begin(process.worker, operation("implicit_task"), "task @ f", start_ns, {team_, 1, 2});
    process.now += first_ms * kMs;
    then();
    begin(process.main, operation("sync_region_wait"), "wait @ f", process.now, {});
    begin(process.worker, operation("sync_region_wait"), "wait @ f", start_ns + second_ms * kMs,
          {});
    process.now = std::max(process.now, start_ns + second_ms * kMs);
    for (int depth = 0; depth < 3; ++depth) process.main.end(Domain::kOpenMp, process.now);
    for (int depth = 0; depth < 2; ++depth) process.worker.end(Domain::kOpenMp, process.now);
  }

  void send(uint32_t from, uint32_t to, uint64_t blocking_ms = 0) {
    call(from, "MPI_Send", [&] {
      sent_[{from, to}].push_back(at(from).now);
      mark(from, mpi::kSend, {100, to, 7, mpi::kWorld, sequences_[{from, from, to}]++});
      at(from).now += blocking_ms * kMs;
    });
  }

  // Returns its request.
  uint64_t begin_send(uint32_t from, uint32_t to) {
    const uint64_t sequence = sequences_[{from, from, to}]++;
    call(from, "MPI_Isend", [&] {
      sent_[{from, to}].push_back(at(from).now);
      mark(from, mpi::kRequestedSend, {100, to, 7, mpi::kWorld, sequence, sequence + 1});
    });
    return sequence + 1;
  }
  void end_send(uint32_t rank, uint64_t request, uint64_t ms) {
    call(rank, "MPI_Wait", [&] {
      at(rank).now += ms * kMs;
      mark(rank, mpi::kComplete, {request, 0});
    });
  }

  void fail_to_send(uint32_t from, uint32_t to) {
    call(from, "MPI_Send", [&] {
      for (const CallSpec& spec : {mpi::kSend, mpi::kUnsent})
        mark(from, spec, {999, to, 7, mpi::kWorld, sequences_[{from, from, to}]});
    });
  }

  void receive(uint32_t rank, const std::vector<uint32_t>& senders, uint64_t too_early_ms = 0) {
    call(rank, senders.size() == 1 ? "MPI_Recv" : "MPI_Waitall", [&] {
      for (const uint32_t from : senders) {
        at(rank).now = std::max(at(rank).now, sent_[{from, rank}].front() - too_early_ms * kMs);
        sent_[{from, rank}].pop_front();
      }
      for (const uint32_t from : senders)
        mark(rank, mpi::kReceive, {100, from, 7, mpi::kWorld, sequences_[{rank, from, rank}]++});
    });
  }

  void idle_in(uint32_t rank, const std::string& function, uint64_t ms) {
    call(rank, function, [&] { at(rank).now += ms * kMs; });
  }
  void hang_in(uint32_t rank, const std::string& function) { begin_call(rank, function); }

  // With a root, ranks wait for that one alone.
  void collective(const std::string& function, std::optional<uint32_t> root = {}) {
    const uint64_t released_ns = root ? at(*root).now : latest();
    each([&](uint32_t rank) {
      call(rank, function, [&] {
        at(rank).now = std::max(at(rank).now, released_ns);
        mark(rank, mpi::kCollective, {8, 8, 0, mpi::kWorld, collectives_, size_});
      });
    });
    ++collectives_;
  }

  void finalize() {
    const uint64_t end_ns = latest() + 300 * kMs;
    each([&](uint32_t rank) {
      call(rank, "MPI_Finalize", [&] { at(rank).now = end_ns; });
      at(rank).builder.end(end_ns);
    });
  }

  // They must be the same however the trace is divided, and wherever the halves are kept.
  std::vector<Blamed> findings(const trace::Filter& filter = {}) {
    if (!trace_) {
      for (auto& [pid, samples] : samples_) samples.write();
      scratch_.builder.finish({}, latest());
    }
    trace_.emplace(scratch_.folder);
    trace_->filter = filter;
    diagnosis = analysis::diagnose(*trace_, {});
    trace_->events_per_share = 20;
    const auto divided = analysis::diagnose(*trace_, {.events_per_bin = 10, .most_in_memory = 500});
    EXPECT_EQ(briefly(divided), briefly(diagnosis));
    EXPECT_EQ(divided.efficiency.parallel, diagnosis.efficiency.parallel);
    EXPECT_EQ(divided.job.value().traffic.matched, traffic().matched);
    return briefly(diagnosis);
  }

  [[nodiscard]] const analysis::Traffic& traffic() const { return diagnosis.job.value().traffic; }
  [[nodiscard]] analysis::Efficiency region(std::string_view name) const {
    return *std::ranges::find(diagnosis.regions, name, &analysis::RegionEfficiency::name);
  }
  uint64_t now(uint32_t rank) { return at(rank).now; }

  analysis::Diagnosis diagnosis;

 private:
  struct Process {
    trace::ProcessBuilder& builder;
    trace::Track& main;
    trace::Track& worker;
    uint64_t now;
  };

  static std::vector<Blamed> briefly(const analysis::Diagnosis& diagnosis) {
    std::vector<Blamed> briefs;
    briefs.reserve(diagnosis.findings.size());
    for (const analysis::Finding& finding : diagnosis.findings) {
      briefs.push_back(
          {finding.kind, finding.where, finding.ranks, static_cast<double>(finding.lost_ns) / kMs});
    }
    return briefs;
  }

  Process& at(uint32_t rank) { return ranks_[first_ + rank]; }
  [[nodiscard]] uint32_t pid_of(uint32_t rank) const {
    return static_cast<uint32_t>(first_) + rank + 1;
  }
  MadeUpSamples& samples(uint32_t rank) {
    const uint32_t pid = pid_of(rank);
    return samples_.try_emplace(pid, scratch_.builder, pid, pid, Rank{rank, size_}).first->second;
  }
  [[nodiscard]] uint64_t latest() const {
    uint64_t ns = 0;
    for (const Process& process : ranks_) ns = std::max(ns, process.now);
    return ns;
  }

  static void begin(trace::Track& track, Operation row, const std::string& text, uint64_t ns,
                    const trace::Track::Values& args) {
    track.begin(row, with_place(text), ns, args);
  }
  void begin_call(uint32_t rank, const std::string& function) {
    at(rank).main.begin(range_named(scratch_.builder, Domain::kMpi, function), function,
                        at(rank).now);
  }
  void call(uint32_t rank, const std::string& function, const std::function<void()>& body) {
    begin_call(rank, function);
    body();
    at(rank).main.end(Domain::kMpi, at(rank).now);
    if (++calls_ % 3 == 0) at(rank).builder.flush();
  }
  void mark(uint32_t rank, const CallSpec& spec, const trace::Track::Values& args) {
    at(rank).main.mark(scratch_.builder.operation(spec), spec.name, at(rank).now, args);
  }

  uint32_t size_;
  ScratchTrace scratch_;
  std::deque<Process> ranks_;
  std::map<uint32_t, MadeUpSamples> samples_;  // by pid
  size_t first_ = 0;
  std::map<std::array<uint32_t, 3>, uint64_t> sequences_;  // by rank, sender and receiver
  std::map<std::pair<uint32_t, uint32_t>, std::deque<uint64_t>> sent_;
  uint64_t collectives_ = 0;
  uint64_t team_ = 0;
  uint64_t calls_ = 0;
  std::optional<trace::Trace> trace_;
};

}  // namespace furrow::testing
