#include "analysis/verdict.h"

#include <fmt/format.h>

#include "analysis/findings/findings.h"
#include "analysis/ledger/plan.h"
#include "base/units.h"

namespace furrow::analysis {
namespace {

// Outside any parallel region that the trace shows.
bool has_lone_barrier(const Ledger& ledger) {
  return std::ranges::any_of(ledger.threads, [](const auto& thread) {
    return std::ranges::any_of(thread.second.solo, [](const auto& solo) {
      return solo.second.place->role == Role::kBarrierWait;
    });
  });
}

bool has_teams(const Ledger& ledger) {
  return std::ranges::any_of(ledger.regions,
                             [](const auto& region) { return region.second.work.size() > 1; });
}

// Those that spend much of the run in ranges, and are neither OpenMP's nor a rank's main thread.
size_t count_plain_threads(const Ledger& ledger, uint64_t run_ns) {
  return static_cast<size_t>(std::ranges::count_if(ledger.threads, [&](const auto& entry) {
    const auto& [thread, account] = entry;
    const auto rank = ledger.job.ranks.find(thread->process->index);
    const bool is_lead = rank != ledger.job.ranks.end() && rank->second.lead == thread;
    return !is_lead && account.crew() == 0 && account.covered_ns > run_ns / 10;
  }));
}

void list_unjudged_threads(const trace::Trace& trace, const Ledger& ledger, Diagnosis& diagnosis) {
  std::vector<std::string>& unjudged = diagnosis.unjudged;
  if (has_holes(trace) && has_lone_barrier(ledger) && !has_teams(ledger)) {
    unjudged.emplace_back(
        "Waiting in a parallel region that began while recording was off. Record from the start, "
        "and choose the time with --from.");
    return;
  }
  if (!ledger.regions.empty() && !has_teams(ledger) && !diagnosis.job) {
    unjudged.emplace_back(
        "How OpenMP threads share the work, since every parallel region ran on one thread. Record "
        "with more threads, as OMP_NUM_THREADS sets them; on libgomp, `teams` alone runs on one.");
  }
  uint64_t brief_ns = 0;
  for (const auto& [place, region] : ledger.regions) {
    if (region.is_short() && !region.is_repeated())
      brief_ns += region.is_tiny()
                      ? region.capacity_ns - std::min(region.capacity_ns, region.work.sum())
                      : region.overhead.thread_ns;
  }
  if (const double brief = ratio(brief_ns, ledger.crew_capacity.ns);
      brief >= 0.05 && has_teams(ledger)) {
    unjudged.push_back(
        fmt::format("{} of the run, which is lost in short parallel regions that ran too seldom to "
                    "tell their cost from that of creating threads. Record a longer run.",
                    readable_share(brief)));
  }
  if (ledger.has_nested_teams) {
    unjudged.emplace_back(
        "Waiting inside nested parallel regions, which count as work of the thread that opens "
        "them. `furrow summary --tree` shows their barriers.");
  }
  const size_t plain = count_plain_threads(ledger, diagnosis.duration_ns);
  if (diagnosis.devices.empty() && plain > (diagnosis.basis == Basis::kRanges ? 1 : 0)) {
    unjudged.push_back(fmt::format(
        "Waiting on {} outside OpenMP, where a wait looks like work. Put a range around each wait, "
        "and compare the threads with `furrow summary --by thread`.",
        counted(plain, "thread")));
  }
}

// As in "OpenMP threads and devices". Empty if there is none.
std::string judged_in(const Ledger& ledger, const Diagnosis& diagnosis) {
  std::vector<std::string_view> kinds;
  if (ledger.job.ranks.size() > 1) kinds.emplace_back("MPI ranks");
  if (has_teams(ledger)) kinds.emplace_back("OpenMP threads");
  if (!diagnosis.devices.empty()) kinds.emplace_back("devices");
  return fmt::format("{}", fmt::join(kinds, " and "));
}

Conclusion verdict_on_nothing(const trace::Trace& trace, const trace::Filter& asked,
                              const Diagnosis& diagnosis) {
  constexpr std::string_view kSources =
      "Findings come from how OpenMP threads, MPI ranks and devices wait";
  if (trace.events == 0) {
    return {"Nothing to diagnose",
            "The trace has no events. `furrow doctor` shows what can be recorded here."};
  }
  if (asked.chooses_threads() || asked.chooses_time()) {
    return {
        "Nothing could be judged",
        fmt::format("{}, and the part that {} keeps shows none of that. Read more of the trace.",
                    kSources, asked.text.empty() ? "the filter" : asked.text)};
  }
  return {"Nothing could be judged",
          fmt::format("{}, and this trace shows none of that.{}", kSources,
                      diagnosis.basis == Basis::kNone
                          ? ""
                          : " `furrow summary --tree` shows where the time goes.")};
}

Conclusion verdict_on(const trace::Trace& trace, const Ledger& ledger,
                      const DiagnosisOptions& options, const trace::Filter& asked,
                      const Diagnosis& diagnosis) {
  constexpr double kGoodEfficiency = 0.8;  // as the POP method has it
  const std::string judged = judged_in(ledger, diagnosis);
  if (judged.empty()) return verdict_on_nothing(trace, asked, diagnosis);
  if (const size_t hidden = asked.chooses_names() ? find_all(ledger, options, {}).size() : 0) {
    return {"No findings at the chosen names",
            fmt::format("{} leaves out {}.", asked.text.empty() ? "The filter" : asked.text,
                        counted(hidden, "finding"))};
  }
  const bool is_whole =
      diagnosis.unjudged.empty() && trace.is_complete() && trace.total(Severity::kDropped) == 0;
  const bool is_efficient = diagnosis.efficiency.parallel >= kGoodEfficiency;
  return {is_whole ? "No findings" : "No findings in what could be judged",
          fmt::format("{}No one cause keeps {} waiting for {:g}% of the run; --threshold 0 shows "
                      "the smaller ones. How fast the work itself runs is not judged.",
                      is_efficient ? ""
                                   : fmt::format("Efficiency is only {}. ",
                                                 readable_share(diagnosis.efficiency.parallel)),
                      judged, 100 * options.least_share),
          is_whole && is_efficient};
}

}  // namespace

void give_verdict(const trace::Trace& trace, const Ledger& ledger, const DiagnosisOptions& options,
                  const trace::Filter& asked, Diagnosis& diagnosis) {
  list_unjudged_threads(trace, ledger, diagnosis);
  if (!diagnosis.findings.empty()) return;
  if (diagnosis.job && !diagnosis.job->unfinished_ranks.empty()) {
    diagnosis.unjudged.emplace_back(
        "Why the job did not finish. `furrow status` shows where each rank was at the end.");
  }
  diagnosis.verdict = verdict_on(trace, ledger, options, asked, diagnosis);
}

}  // namespace furrow::analysis
