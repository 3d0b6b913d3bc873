#include "analysis/ranks/job_report.h"

#include <fmt/format.h>

#include <set>

#include "analysis/ledger/plan.h"
#include "base/units.h"

namespace furrow::analysis {
namespace {

std::string capital(std::string text) {
  text[0] = 'R';
  return text;
}

std::string missing_ranks_caveat(const trace::Trace& trace, const Job& job) {
  const bool is_one = job.missing_ranks.size() == 1;
  return fmt::format(
      "{} of {} {} {}. Waiting for {} gives no finding, and efficiency is that of the others.",
      capital(readable_ranks(job.missing_ranks)), readable_count(job.ranks), is_one ? "is" : "are",
      trace.filter.pids.empty() ? "not in the trace" : "not among those read",
      is_one ? "it" : "them");
}

std::string unfinished_ranks_caveat(const std::map<std::string, std::set<uint32_t>>& by_place) {
  constexpr size_t kMostNamed = 4;
  std::vector<std::string> ends;
  for (const auto& [call, ranks] : by_place) {
    if (ends.size() == kMostNamed) {
      ends.emplace_back("the rest in other calls");
      break;
    }
    ends.push_back(fmt::format("{} ended {}", readable_ranks({ranks.begin(), ranks.end()}),
                               call.empty() ? "outside MPI" : "in " + call));
  }
  return fmt::format(
      "Not all ranks reached MPI_Finalize: {}. A call that never returned gives no finding.",
      fmt::join(ends, "; "));
}

std::string_view why_unmatched(const trace::Trace& trace, const Job& job) {
  if (trace.filter.window != trace::Window()) return "as at the ends of the time that is read";
  if (!trace.is_complete() || trace.total(Severity::kDropped) != 0)
    return "since events are missing";
  if (has_holes(trace) || trace.has(Notice::kExcluded)) return "since not all was recorded";
  if (!job.unfinished_ranks.empty()) return "since ranks ended early";
  return "as when a receive is freed or never made, or jobs run side by side";
}

}  // namespace

void report_job(const trace::Trace& trace, const Roster& roster, const Ledger& ledger,
                Diagnosis& diagnosis) {
  std::vector<std::string>& caveats = diagnosis.caveats;
  if (ledger.job.ranks.empty()) {
    if (trace.ranks > 1 && diagnosis.basis != Basis::kNone) {
      caveats.emplace_back(
          "There are ranks but no MPI calls, so any time that they wait for each other counts as "
          "work.");
    }
    return;
  }

  Job& job = diagnosis.job.emplace();
  job.traffic = ledger.job.traffic;
  std::set<uint32_t> missing;
  for (const auto& [number, time] : ledger.job_times) {
    const Roster::Job& listed = roster.jobs()[number];
    job.ranks = std::max(job.ranks, listed.size);
    for (uint32_t rank = 0; rank < listed.size; ++rank) {
      if (!listed.has(rank)) missing.insert(rank);
    }
  }
  job.missing_ranks.assign(missing.begin(), missing.end());

  std::map<std::string, std::set<uint32_t>> unfinished;  // by the call that they were in
  std::set<uint32_t> all_unfinished;
  uint64_t other_calls_ns = 0;
  for (const auto& [index, rank] : ledger.job.ranks) {
    const trace::Process& process = *rank.lead->process;
    other_calls_ns += rank.other_calls_ns;
    job.init_ns = std::max(job.init_ns, rank.start.length());
    // The shortest, since the others wait in it.
    if (rank.end.is_seen() && (job.finalize_ns == 0 || rank.end.length() < job.finalize_ns))
      job.finalize_ns = rank.end.length();
    const bool would_be_seen = trace.filter.window.to_ns > process.end_ns && !has_holes(trace) &&
                               !trace.has(Notice::kExcluded);
    if (rank.uses_mpi && !rank.end.is_seen() && would_be_seen) {
      unfinished[rank.stuck_in == nullptr ? "" : rank.stuck_in->name].insert(process.rank.number);
      all_unfinished.insert(process.rank.number);
    }
  }
  job.unfinished_ranks.assign(all_unfinished.begin(), all_unfinished.end());

  if (!missing.empty()) caveats.push_back(missing_ranks_caveat(trace, job));
  if (!unfinished.empty()) caveats.push_back(unfinished_ranks_caveat(unfinished));
  const Traffic& traffic = job.traffic;
  if (const uint64_t lone = traffic.unmatched() - traffic.with_absent_ranks; lone != 0) {
    caveats.push_back(fmt::format(
        "For {} between ranks that were read, only the send or only the receive is there, {}.",
        counted(lone, "message"), why_unmatched(trace, job)));
  }
  if (traffic.out_of_order != 0) {
    caveats.push_back(fmt::format(
        "The ranks' clocks disagree: {} came before being sent, by up to {}. Waits that are no "
        "longer than that may be misjudged.",
        counted(traffic.out_of_order, "message"), readable_duration(ledger.job.most_early_ns)));
  }
  if (ratio(other_calls_ns, ledger.rank_capacity.ns) >= 0.05) {
    caveats.push_back(
        fmt::format("Other threads than the ranks' main ones spend {} in MPI. That is no work, but "
                    "it gives no finding.",
                    readable_duration(other_calls_ns)));
  }
}

}  // namespace furrow::analysis
