#include <fmt/format.h>

#include "analysis/diagnose/findings/findings.h"
#include "analysis/diagnose/stages.h"
#include "analysis/reading.h"
#include "base/units.h"

namespace furrow::analysis {
namespace {

// Outside any parallel region that the trace shows.
bool has_lone_barrier(const Accounts& accounts) {
  return std::ranges::any_of(accounts.threads, [](const auto& thread) {
    return std::ranges::any_of(thread.second.serial, [](const auto& serial) {
      return serial.second.name->role == Role::kBarrierWait;
    });
  });
}

bool has_teams(const Accounts& accounts) {
  return std::ranges::any_of(accounts.regions,
                             [](const auto& region) { return region.second.work.size() > 1; });
}

// Those that spend much of the run in ranges, and are neither OpenMP's nor a rank's main thread.
size_t count_plain_threads(const Accounts& accounts, uint64_t run_ns) {
  return static_cast<size_t>(std::ranges::count_if(accounts.threads, [&](const auto& entry) {
    const auto& [thread, account] = entry;
    return !accounts.stands_for_rank(*thread) && account.pool_size() == 0 &&
           account.covered_ns > run_ns / 10 && !account.has_only_functions();
  }));
}

void list_unjudged_threads(const trace::Trace& trace, const Accounts& accounts,
                           Diagnosis& diagnosis) {
  std::vector<std::string>& unjudged = diagnosis.unjudged;
  if (trace.has_holes() && has_lone_barrier(accounts) && !has_teams(accounts)) {
    unjudged.emplace_back(
        "Waiting in a parallel region that began while recording was off. Record from the start, "
        "and choose the time with --from.");
    return;
  }
  if (!accounts.regions.empty() && !has_teams(accounts) && !diagnosis.job) {
    unjudged.emplace_back(
        "How OpenMP threads share the work, since every parallel region ran on one thread. Record "
        "with more threads, as OMP_NUM_THREADS sets them; on libgomp, `teams` alone runs on one.");
  }
  uint64_t brief_ns = 0;
  for (const auto& [name, region] : accounts.regions) {
    if (region.is_short() && !region.is_repeated())
      brief_ns += region.is_tiny() ? saturating_sub(region.capacity_ns, region.work.sum())
                                   : region.overhead.thread_ns;
  }
  if (const double brief = ratio(brief_ns, accounts.thread_capacity.ns);
      brief >= 0.05 && has_teams(accounts)) {
    unjudged.push_back(
        fmt::format("{} of the run, which is lost in short parallel regions that ran too seldom to "
                    "tell their cost from that of creating threads. Record a longer run.",
                    readable_share(brief)));
  }
  if (accounts.has_nested_teams) {
    unjudged.emplace_back(
        "Waiting inside nested parallel regions, which count as work of the thread that opens "
        "them. `furrow summary --tree` shows their barriers.");
  }
  const size_t plain = count_plain_threads(accounts, diagnosis.duration_ns);
  if (diagnosis.devices.empty() && plain > (diagnosis.basis == Basis::kRanges ? 1 : 0) &&
      !accounts.samples.is_telling()) {
    unjudged.push_back(fmt::format(
        "Waiting on {} outside OpenMP, where a wait looks like work. Put a range around each wait, "
        "and compare the threads with `furrow summary --by thread`.",
        counted(plain, "thread")));
  }
}

std::string mostly_in(const Profile& profile) {
  const Culprit culprit = culprit_in(profile);
  return culprit ? ", most of all in " + culprit.text() : "";
}

// The waits that samples show, and that no kind of finding covers.
void list_unjudged_waits(const Accounts& accounts, Diagnosis& diagnosis) {
  constexpr double kLargeShare = 0.2;
  const SampleAccount& samples = accounts.samples;
  if (!samples.is_telling() || !diagnosis.devices.empty()) return;
  if (ratio(samples.on_peers.ns(), samples.active_ns) >= kLargeShare) {
    diagnosis.unjudged.push_back(fmt::format(
        "{} in which threads wait for each other at conditions or barriers{}. `furrow summary "
        "--functions` shows what they do.",
        readable_duration(samples.on_peers.ns()), mostly_in(samples.on_peers)));
  }
  if (!samples.workers_cpu_ns.empty()) {
    const auto [least_ns, most_ns] = std::ranges::minmax(samples.workers_cpu_ns);
    diagnosis.unjudged.push_back(fmt::format(
        "The balance of work between {} threads or processes that use no OpenMP or MPI.{} `furrow "
        "summary --by thread` compares them.",
        samples.workers_cpu_ns.size(),
        ratio(least_ns, most_ns) > 1 - kLargeShare
            ? ""
            : fmt::format(" Their CPU times are uneven, from {} to {}.",
                          readable_duration(least_ns), readable_duration(most_ns))));
  }
  // Time that no sample covers is not known to be dormant.
  const double dormant =
      ratio(std::min(samples.dormant_ns, samples.dormant.ns()), accounts.sampled_capacity.ns);
  if (dormant >= kLargeShare && !has_teams(accounts) && !diagnosis.job) {
    diagnosis.unjudged.push_back(fmt::format(
        "{} of the run, in which nothing runs because threads sleep, or wait for a terminal, a "
        "device or something unknown{}. `furrow summary --functions` shows where they are blocked.",
        readable_share(dormant), mostly_in(samples.dormant)));
  }
}

// As in "OpenMP threads and devices". Empty if there is none.
std::string judged_in(const Accounts& accounts, const Diagnosis& diagnosis) {
  std::vector<std::string_view> kinds;
  if (accounts.job.ranks.size() > 1)
    kinds.emplace_back(accounts.job.uses_mpi() ? "MPI ranks" : "ranks");
  if (has_teams(accounts)) kinds.emplace_back("OpenMP threads");
  if (!diagnosis.devices.empty()) kinds.emplace_back("devices");
  return fmt::format("{}", fmt::join(kinds, " and "));
}

// The rest of a job may be what a rank waits for.
bool do_samples_tell(const Accounts& accounts, const Diagnosis& diagnosis) {
  return accounts.samples.is_telling() &&
         (accounts.job.ranks.empty() || (diagnosis.job && diagnosis.job->ranks == 1));
}

// With nothing `judged`, there are only samples to go by.
std::string what_is_absent(const std::string& judged, double least_share) {
  const std::string text = judged.empty() ? "No wait for I/O, a lock or a CPU holds the program up"
                                          : fmt::format("No one cause keeps {} waiting", judged);
  if (least_share == 0) return text + " for long enough to tell.";
  return fmt::format("{} for {:g}% of the run; --threshold 0 shows the smaller ones.", text,
                     100 * least_share);
}

Conclusion verdict_on_nothing(const trace::Trace& trace, const trace::Filter& asked,
                              const Diagnosis& diagnosis) {
  constexpr std::string_view kSources =
      "Findings come from how OpenMP threads, MPI ranks and devices wait";
  if (trace.events == 0 && trace.samples != 0) {
    return {"Nothing could be judged",
            "What was read has no events, and is too short for its samples to tell."};
  }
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

Conclusion verdict_on(const trace::Trace& trace, const Accounts& accounts,
                      const DiagnosisOptions& options, const trace::Filter& asked,
                      const Diagnosis& diagnosis) {
  constexpr double kGoodEfficiency = 0.8;  // as the POP method has it
  const std::string judged = judged_in(accounts, diagnosis);
  if (judged.empty() && !do_samples_tell(accounts, diagnosis))
    return verdict_on_nothing(trace, asked, diagnosis);
  if (const size_t hidden = asked.chooses_names() ? find_all(accounts, options, {}).size() : 0) {
    return {"No findings at the chosen names",
            fmt::format("{} leaves out {}.", asked.text.empty() ? "The filter" : asked.text,
                        counted(hidden, "finding"))};
  }
  const bool is_whole = diagnosis.unjudged.empty() && !lacks_events(trace);
  const bool is_efficient =
      diagnosis.basis == Basis::kRanges || diagnosis.efficiency.parallel >= kGoodEfficiency;
  return {is_whole ? "No findings" : "No findings in what could be judged",
          fmt::format("{}{} How fast the work itself runs is not judged{}.",
                      is_efficient ? ""
                                   : fmt::format("Efficiency is only {}. ",
                                                 readable_share(diagnosis.efficiency.parallel)),
                      what_is_absent(judged, options.least_share),
                      diagnosis.hottest ? "; the hottest functions show where its time goes" : ""),
          is_whole && is_efficient};
}

}  // namespace

void give_verdict(const trace::Trace& trace, const Accounts& accounts,
                  const DiagnosisOptions& options, const trace::Filter& asked,
                  Diagnosis& diagnosis) {
  list_unjudged_threads(trace, accounts, diagnosis);
  list_unjudged_waits(accounts, diagnosis);
  if (!diagnosis.findings.empty()) return;
  if (diagnosis.job && !diagnosis.job->unfinished_ranks.empty()) {
    diagnosis.unjudged.emplace_back(
        "Why the job did not finish. `furrow status` shows where each rank was at the end.");
  }
  diagnosis.verdict = verdict_on(trace, accounts, options, asked, diagnosis);
}

}  // namespace furrow::analysis
