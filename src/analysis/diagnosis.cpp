#include "analysis/diagnosis.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/deadlock/hangs.h"
#include "analysis/findings/findings.h"
#include "analysis/ledger/bookkeeper.h"
#include "analysis/ledger/device_keeper.h"
#include "analysis/ledger/efficiency.h"
#include "analysis/ledger/pooling.h"
#include "analysis/ledger/steps.h"
#include "analysis/overhead.h"
#include "analysis/ranks/causes.h"
#include "analysis/ranks/closing.h"
#include "analysis/ranks/job_report.h"
#include "analysis/ranks/matching.h"
#include "analysis/ranks/rank_keeper.h"
#include "analysis/verdict.h"
#include "base/units.h"
#include "cluster/shared_trace.h"

namespace furrow::analysis {
namespace {

std::vector<std::string> caveats_on(const trace::Trace& trace, const Ledger& ledger,
                                    const Diagnosis& diagnosis, const DiagnosisOptions& options) {
  std::vector<std::string> caveats;
  const auto add_if = [&caveats](bool holds, std::string sentence) {
    if (holds) caveats.push_back(std::move(sentence));
  };
  add_if(!trace.is_complete() || trace.total(Severity::kDropped) != 0,
         "Events are missing from the trace, and the time that they covered may be misjudged.");
  add_if(trace.has(Notice::kExcluded),
         "Some names were not recorded. If waits were among them, those count as work.");
  add_if(has_holes(trace),
         diagnosis.basis == Basis::kRanks
             ? "Recording was off at times. Between a rank's first event and its last, such time "
               "counts as work."
             : "Recording was off at times, so time outside all ranges is not judged.");
  add_if(diagnosis.basis == Basis::kRanges && diagnosis.efficiency.threads > 1,
         "In this efficiency, time inside any range counts as work.");

  uint64_t late_ns = 0;
  for (const auto& [place, region] : ledger.regions) {
    if (!region.is_short()) late_ns += region.overhead.thread_ns;
  }
  const double late = ratio(late_ns, ledger.crew_capacity.ns);
  add_if(late >= options.least_share && late > 0,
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
  add_if(is_costly && !is_for_starts,
         fmt::format("Recording took about {} of one thread's time, so short ranges look longer "
                     "than they are; `record --exclude` leaves out the most frequent.",
                     readable_share(inside)));
  return caveats;
}

// A bin's halves should fit a core's cache, but a great many bins would each get too little at
// once.
size_t bins_for(uint64_t events, const DiagnosisOptions& options) {
  constexpr uint64_t kMany = 1024;
  constexpr uint64_t kMostGrowth = 16;
  const uint64_t bins = events / options.events_per_bin;
  return 1 + std::max(std::min(bins, kMany), bins / kMostGrowth);
}

// What the passes of one diagnosis share.
struct Inquest {
  Inquest(const trace::Trace& of, const DiagnosisOptions& wanted, trace::Filter chosen)
      : trace(of),
        options(wanted),
        names(std::move(chosen)),
        plan(of, names),
        halves(bins_for(plan.roster.events(), wanted), wanted.most_in_memory) {}

  // A step of the whole team, once each rank has read its streams.
  Diagnosis conclude(cluster::Team& team) {
    const std::vector<Finding> hangs = find_hangs(team, trace);
    find_step(ledger, names, trace.start_ns);
    if (!team.is_first()) explain_gaps(trace, plan.places, ledger);
    match_halves(trace, team, halves, options.most_in_memory, ledger.job);
    pool_ledgers(team, trace, plan.places, ledger);
    ActivityReader reader(trace, plan.places, team);
    if (!team.is_first()) {
      reader.serve();
      return {};
    }
    explain_gaps(trace, plan.places, ledger);
    ledger.settle(trace);
    find_causes(plan.roster, reader, options.least_share, ledger);
    reader.finish();

    Diagnosis result;
    judge_efficiency(ledger, names, result);
    result.findings = find_all(ledger, options, names);
    result.findings.insert(result.findings.begin(), hangs.begin(), hangs.end());
    if (ledger.step) result.step = std::move(ledger.step->step);
    result.overhead = overhead_of(trace, ledger);
    result.caveats = caveats_on(trace, ledger, result, options);
    report_job(trace, plan.roster, ledger, names, result);
    give_verdict(trace, ledger, options, names, result);
    return result;
  }

  const trace::Trace& trace;
  DiagnosisOptions options;
  trace::Filter names;
  Plan plan;
  Ledger ledger;
  Bins halves;
};

std::vector<trace::Pass> passes_for(const std::shared_ptr<Inquest>& inquest,
                                    const std::function<void(Inquest&)>& finish) {
  trace::Pass devices = trace::make_pass<DeviceKeeper>(
      [inquest](const trace::Share& share) {
        return DeviceKeeper(inquest->plan.places, share, inquest->plan.counts_gaps);
      },
      [inquest](DeviceKeeper& part) { inquest->ledger.merge(part.close()); }, [] {});
  devices.wants = [](const trace::Thread& thread) {
    return thread.track.kind == trace::TrackKind::kQueue;
  };

  trace::Pass ranks = trace::make_pass<RankKeeper>(
      [inquest](const trace::Share& share) {
        return RankKeeper(inquest->plan, share, inquest->halves.count());
      },
      [inquest](RankKeeper& part) {
        inquest->ledger.job.merge(part.close());
        inquest->halves.add(part.take_halves());
      },
      [] {});
  ranks.wants = [](const trace::Thread& thread) {
    return thread.process->rank.is_known() && !thread.is_device();
  };

  trace::Pass threads = trace::make_pass<Bookkeeper>(
      [inquest](const trace::Share& share) { return Bookkeeper(inquest->plan, share); },
      [inquest](Bookkeeper& part) {
        inquest->ledger.merge(part.close());
        if (part.share().is_last)
          close_rank(inquest->trace, inquest->plan, *part.share().process, inquest->ledger);
      },
      [inquest, finish] { finish(*inquest); });
  threads.wants = [](const trace::Thread& thread) { return !thread.is_device(); };
  return {devices, ranks, threads};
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
  return passes_for(std::make_shared<Inquest>(trace, options, trace.filter),
                    [&result](Inquest& inquest) {
                      cluster::Team alone;
                      result = inquest.conclude(alone);
                    });
}

Diagnosis diagnose(trace::Trace& trace, const DiagnosisOptions& options,
                   const trace::Progress& progress) {
  cluster::Team alone;
  return diagnose(alone, trace, options, progress);
}

Diagnosis diagnose(cluster::Team& team, trace::Trace& trace, const DiagnosisOptions& options,
                   const trace::Progress& progress) {
  const trace::Filter asked = std::exchange(trace.filter, {});
  trace.filter.window = asked.window;
  trace.filter.ranks = asked.ranks;
  for (const trace::Process& process : trace.processes) {
    const auto is_kept = [&](const trace::Thread* thread) { return asked.keeps(*thread); };
    if (asked.threads.size() + asked.pids.size() != 0 &&
        std::ranges::any_of(process.threads, is_kept)) {
      trace.filter.pids.push_back(process.pid);
    }
  }

  Diagnosis diagnosis;
  const auto finish = [&](Inquest& inquest) {
    cluster::pool_faults(team, trace);
    diagnosis = inquest.conclude(team);
  };
  trace::run_passes(trace, passes_for(std::make_shared<Inquest>(trace, options, asked), finish),
                    progress);
  trace.filter = asked;
  if (!can_share_reading(asked) && diagnosis.basis != Basis::kNone) {
    diagnosis.caveats.emplace_back(
        "Efficiency is that of whole processes, whichever of their threads and names are chosen.");
  }
  return diagnosis;
}

}  // namespace furrow::analysis
