#include "analysis/diagnose/diagnosis.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/call_tree.h"
#include "analysis/diagnose/account/device_analyzer.h"
#include "analysis/diagnose/account/thread_analyzer.h"
#include "analysis/diagnose/deadlock/hangs.h"
#include "analysis/diagnose/findings/findings.h"
#include "analysis/diagnose/ranks/kernel_collectives.h"
#include "analysis/diagnose/ranks/matching.h"
#include "analysis/diagnose/ranks/rank_analyzer.h"
#include "analysis/diagnose/samples/range_profiler.h"
#include "analysis/diagnose/stages.h"
#include "base/units.h"
#include "trace/cluster/shared_trace.h"

namespace furrow::analysis {
namespace {

std::vector<std::string> caveats_on(const trace::Trace& trace, const Accounts& accounts,
                                    const Diagnosis& diagnosis, const DiagnosisOptions& options) {
  std::vector<std::string> caveats;
  const auto add_if = [&caveats](bool holds, std::string sentence) {
    if (holds) caveats.push_back(std::move(sentence));
  };
  add_if(lacks_events(trace),
         "Events are missing from the trace, and the time that they covered may be misjudged.");
  add_if(
      trace.has(Notice::kSamplesLost) || (trace.has(Notice::kNotSampled) && trace.samples != 0),
      "Samples are missing from the trace, so functions may be misjudged, and waits overlooked.");
  const double whole = 1 - ratio(accounts.samples.cut_stacks, accounts.samples.stacks);
  add_if(whole < kEnoughWholeStacks,
         fmt::format("Only {} of the stacks are whole, so the function to blame may be missing.",
                     readable_share(whole)));
  add_if(trace.has(Notice::kExcluded),
         "Some names were not recorded. If waits were among them, those count as work.");
  add_if(trace.has_holes(),
         diagnosis.basis == Basis::kRanks
             ? "Recording was off at times. Between a rank's first event and its last, such time "
               "counts as work."
             : "Recording was off at times, so time outside all ranges is not judged.");
  add_if(diagnosis.basis == Basis::kRanges && diagnosis.efficiency.threads > 1,
         "In this efficiency, time inside any range but a known wait counts as work.");

  uint64_t late_ns = 0;
  for (const auto& [name, region] : accounts.regions) {
    if (!region.is_short()) late_ns += region.runtime_ns();
  }
  const double late = ratio(late_ns, accounts.thread_capacity.ns);
  add_if(late >= options.least_share && late > 0 && !accounts.samples.is_telling(),
         fmt::format("Threads were slow to start or to wake for {} of the time, which points to "
                     "more threads than free cores.",
                     readable_share(late)));
  const Overhead& overhead = diagnosis.overhead;
  const uint64_t inside_ns = overhead.recording_ns - overhead.launch_ns + overhead.waiting_ns;
  const double inside = overhead.share - ratio(overhead.launch_ns, trace.period().length());
  const bool is_costly = inside >= 0.05;
  const bool is_for_starts = 2 * overhead.processes_ns > inside_ns;
  add_if(
      is_costly && is_for_starts && trace.processes.size() > trace.streams.size(),
      "Furrow takes time to start in each process, so short processes look longer than they are.");
  const bool is_for_samples = 2 * overhead.sampling_ns > inside_ns;
  add_if(is_costly && is_for_samples,
         fmt::format(
             "Sampling took about {} of one thread's time; `record --sample-rate` lowers that.",
             readable_share(inside)));
  add_if(is_costly && !is_for_starts && !is_for_samples,
         fmt::format("Recording took about {} of one thread's time, so short ranges look longer "
                     "than they are; `record --exclude` leaves out the most frequent.",
                     readable_share(inside)));
  return caveats;
}

// A bin should fit a core's cache. But with a great many bins, each write to one is too small.
size_t bins_for(uint64_t events, const DiagnosisOptions& options) {
  constexpr uint64_t kMany = 1024;
  constexpr uint64_t kMostGrowth = 16;
  const uint64_t bins = events / options.events_per_bin;
  return 1 + std::max(std::min(bins, kMany), bins / kMostGrowth);
}

// What the passes of one diagnosis share.
struct SharedState {
  SharedState(const trace::Trace& of, const DiagnosisOptions& wanted, trace::Filter chosen)
      : trace(of),
        options(wanted),
        asked(std::move(chosen)),
        plan(of, asked),
        endpoints(bins_for(plan.job_index.events(), wanted), wanted.most_in_memory) {}

  // All readers call this, once each has read its streams.
  Diagnosis conclude(cluster::RankGroup& readers) {
    const std::vector<Finding> hangs = find_hangs(readers, trace);
    account_for_samples(plan, accounts);
    account_for_training(plan, asked, accounts);
    find_step(accounts, asked, trace.start_ns);
    if (!readers.is_first()) explain_gaps(trace, plan.names, accounts);
    match_endpoints(trace, readers, endpoints, options.most_in_memory, accounts.job);
    reduce_accounts(readers, trace, plan.names, accounts);
    ActivityReader reader(plan, readers);
    if (!readers.is_first()) {
      reader.serve();
      return {};
    }
    explain_gaps(trace, plan.names, accounts);
    accounts.settle(trace);
    find_causes(plan.job_index, reader, options.least_share, accounts);
    reader.finish();
    accounts.extra_work = ExtraWork(accounts.job);

    Diagnosis result;
    judge_efficiency(accounts, asked, result);
    report_devices(accounts, result);
    result.findings = find_all(accounts, options, asked);
    result.findings.insert(result.findings.begin(), hangs.begin(), hangs.end());
    if (accounts.step) result.step = std::move(accounts.step->step);
    result.operators = lines_of_operators(accounts.training);
    result.hottest = hottest_in(accounts.samples.work);
    if (!trace.has(Notice::kImported)) result.overhead = overhead_of(trace, accounts);
    result.caveats = caveats_on(trace, accounts, result, options);
    report_job(trace, plan.job_index, accounts, asked, result);
    give_verdict(trace, accounts, options, asked, result);
    return result;
  }

  const trace::Trace& trace;
  DiagnosisOptions options;
  trace::Filter asked;
  Plan plan;
  Accounts accounts;
  Bins endpoints;
  DeviceAnalyzer::Leftovers leftovers;
};

std::vector<trace::Pass> passes_for(const std::shared_ptr<SharedState>& state,
                                    const std::function<void(SharedState&)>& finish) {
  trace::Pass devices = trace::make_pass<DeviceAnalyzer>(
      [state](const trace::Share& share) { return DeviceAnalyzer(state->plan, share); },
      [state](DeviceAnalyzer& part) { state->accounts.merge(part.close(state->leftovers)); },
      [] {});
  devices.wants = DeviceAnalyzer::wants;

  trace::Pass ranks = trace::make_pass<RankAnalyzer>(
      [state](const trace::Share& share) {
        return RankAnalyzer(state->plan, share, state->endpoints.count());
      },
      [state](RankAnalyzer& part) {
        state->accounts.job.merge(part.close());
        state->endpoints.add(part.take_endpoints());
      },
      [] {});
  ranks.wants = [](const trace::Thread& thread) {
    return thread.process->rank.is_known() && !thread.is_device();
  };

  trace::Pass kernels = trace::make_pass<KernelCollectives>(
      [state](const trace::Share& share) {
        return KernelCollectives(state->plan, share, state->endpoints.count());
      },
      [state](KernelCollectives& part) {
        state->accounts.job.merge(part.close());
        state->endpoints.add(part.take_endpoints());
      },
      [] {});
  kernels.wants = KernelCollectives::wants;

  trace::Pass profiles = trace::make_pass<RangeProfiler>(
      [state](const trace::Share& share) { return RangeProfiler(state->plan, share); },
      [state](RangeProfiler& part) { state->accounts.merge(part.close()); }, [] {});
  profiles.wants = [](const trace::Thread& thread) { return thread.twin != nullptr; };

  trace::Pass threads = trace::make_pass<ThreadAnalyzer>(
      [state](const trace::Share& share) { return ThreadAnalyzer(state->plan, share); },
      [state](ThreadAnalyzer& part) {
        state->accounts.merge(part.close());
        if (part.share().is_last)
          finish_rank(state->trace, state->plan, *part.share().process, state->accounts);
      },
      [state, finish] { finish(*state); });
  threads.wants = [](const trace::Thread& thread) { return !thread.is_device(); };
  return {devices, kernels, ranks, profiles, threads};
}

}  // namespace

std::string readable_ranks(const std::vector<uint32_t>& ranks) {
  constexpr size_t kMostRuns = 8;
  std::string text = ranks.size() == 1 ? "rank " : "ranks ";
  size_t at = 0;
  for (size_t runs = 0; at < ranks.size() && runs < kMostRuns; ++runs, ++at) {
    const size_t first = at;
    while (at + 1 < ranks.size() && ranks[at + 1] == ranks[at] + 1) ++at;
    text += fmt::format("{}{}", runs == 0 ? "" : ", ", ranks[first]);
    if (at != first) text += fmt::format("-{}", ranks[at]);
  }
  if (at < ranks.size()) text += fmt::format(" and {} more", readable_count(ranks.size() - at));
  return text;
}

bool can_share_reading(const trace::Filter& filter) {
  return filter.threads.empty() && !filter.chooses_names();
}

std::vector<trace::Pass> diagnosis_passes(const trace::Trace& trace,
                                          const DiagnosisOptions& options, Diagnosis& result) {
  return passes_for(std::make_shared<SharedState>(trace, options, trace.filter),
                    [&result](SharedState& state) {
                      cluster::RankGroup alone;
                      result = state.conclude(alone);
                    });
}

Diagnosis diagnose(trace::Trace& trace, const DiagnosisOptions& options,
                   const trace::Progress& progress) {
  cluster::RankGroup alone;
  return diagnose(alone, trace, options, progress);
}

Diagnosis diagnose(cluster::RankGroup& readers, trace::Trace& trace,
                   const DiagnosisOptions& options, const trace::Progress& progress) {
  const trace::Filter asked = std::exchange(trace.filter, {});
  trace.filter.window = asked.window;
  trace.filter.ranks = asked.ranks;
  for (const auto* processes : {&trace.processes, &trace.sampled_processes}) {
    for (const trace::Process& process : *processes) {
      if (asked.threads.size() + asked.pids.size() != 0 && process.has_thread_in(asked))
        trace.filter.pids.push_back(process.pid);
    }
  }

  Diagnosis diagnosis;
  const auto finish = [&](SharedState& state) {
    cluster::pool_faults(readers, trace);
    diagnosis = state.conclude(readers);
  };
  trace::run_passes(trace, passes_for(std::make_shared<SharedState>(trace, options, asked), finish),
                    progress);
  trace.filter = asked;
  if (!can_share_reading(asked) && diagnosis.basis != Basis::kNone) {
    diagnosis.caveats.emplace_back(
        "Efficiency is that of whole processes, whichever of their threads and names are chosen.");
  }
  return diagnosis;
}

}  // namespace furrow::analysis
