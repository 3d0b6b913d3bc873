#include <fmt/format.h>

#include <set>

#include "analysis/diagnose/stages.h"
#include "analysis/reading.h"
#include "base/units.h"

namespace furrow::analysis {
namespace {

constexpr double kNotable = 0.05;  // of the ranks' time

std::string why_missing(const trace::Trace& trace, const trace::Filter& asked, const Job& job) {
  const auto is_filtered = [&](const trace::Thread& thread) {
    return !asked.keeps(thread) &&
           std::ranges::binary_search(job.missing_ranks, thread.process->rank.number);
  };
  if (std::ranges::any_of(trace.threads, is_filtered)) {
    return fmt::format("{} leaves out. Read all ranks to see who is late",
                       asked.text.empty() ? "the filter" : asked.text);
  }
  if (trace.left_out.contains(job.missing_ranks.front()))
    return "`record --ranks` left out. Record all ranks to see who is late";
  return "the trace lacks. It takes the streams of all ranks to see who is late";
}

std::string unfinished_ranks_caveat(const std::map<std::string, std::set<uint32_t>>& by_call,
                                    const Job& job) {
  constexpr size_t kMostNamed = 4;
  std::string ends;
  size_t named = 0;
  for (const auto& [call, ranks] : by_call) {
    if (named != 0) ends += "; ";
    if (named++ == kMostNamed) {
      ends += "the rest in other calls";
      break;
    }
    ends += fmt::format("{} ended {}", readable_ranks({ranks.begin(), ranks.end()}),
                        call.empty() ? "outside MPI" : "in " + call);
  }
  return fmt::format("Not all ranks {}: {}.", job.uses_mpi ? "reached MPI_Finalize" : "finished",
                     ends);
}

std::string_view why_unmatched(const trace::Trace& trace, const Job& job) {
  if (trace.filter.window != trace::Window()) return "as at the ends of the time that is read";
  if (lacks_events(trace)) return "since events are missing";
  if (trace.has_holes() || trace.has(Notice::kExcluded)) return "since not all was recorded";
  if (!job.unfinished_ranks.empty()) return "since ranks ended early";
  if (trace.has(Notice::kImported)) return "or the two could not be paired when they were imported";
  return "as when a receive is freed or never made, or jobs run side by side";
}

}  // namespace

void report_job(const trace::Trace& trace, const JobIndex& job_index, const Accounts& accounts,
                const trace::Filter& asked, Diagnosis& diagnosis) {
  std::vector<std::string>& caveats = diagnosis.caveats;
  if (accounts.job.ranks.empty()) {
    const bool has_collectives = std::ranges::any_of(
        diagnosis.devices, [](const DeviceUse& device) { return device.collectives != 0; });
    if (trace.ranks > 1 && has_collectives) {
      diagnosis.unjudged.emplace_back(
          "Which rank the others wait for, since collectives' kernels are not paired across ranks. "
          "The one that comes last spends least time in them.");
    } else if (trace.ranks > 1 && diagnosis.basis != Basis::kNone) {
      diagnosis.unjudged.emplace_back(
          "Waiting between ranks, which counts as work since no MPI call and no collective that "
          "can be paired was read. `furrow summary --by rank` compares their ranges.");
    }
    return;
  }

  Job& job = diagnosis.job.emplace();
  job.traffic = accounts.job.traffic;
  job.uses_mpi = accounts.job.uses_mpi();
  job.is_traffic_known = !job.uses_mpi || !trace.has(Notice::kImported) ||
                         job.traffic.sent + job.traffic.received + job.traffic.collectives +
                                 job.traffic.partial_collectives !=
                             0;
  const std::string_view calls = job.uses_mpi ? "MPI" : "communication";
  std::set<uint32_t> missing;
  for (const auto& [number, time] : accounts.job_times) {
    const JobIndex::Job& listed = job_index.jobs()[number];
    job.ranks = std::max(job.ranks, listed.size);
    for (uint32_t rank = 0; rank < listed.size; ++rank) {
      if (!listed.has(rank)) missing.insert(rank);
    }
  }
  job.missing_ranks.assign(missing.begin(), missing.end());

  std::map<std::string, std::set<uint32_t>> unfinished;  // by the call that they were in
  std::set<uint32_t> all_unfinished;
  uint64_t other_calls_ns = 0;
  uint64_t between_polls_ns = 0;
  for (const auto& [index, rank] : accounts.job.ranks) {
    const trace::Process& process = *rank.main_thread->process;
    other_calls_ns += rank.other_calls_ns;
    between_polls_ns += rank.between_polls_ns;
    job.init_ns = std::max(job.init_ns, rank.start.length());
    // The shortest, since the others wait in it.
    if (rank.end.is_seen() && (job.finalize_ns == 0 || rank.end.length() < job.finalize_ns))
      job.finalize_ns = rank.end.length();
    const bool would_be_seen = trace.filter.window.to_ns > process.end_ns && !trace.has_holes() &&
                               !trace.has(Notice::kExcluded);
    // Some tools record neither MPI_Init nor MPI_Finalize.
    const bool has_bounds = rank.start.is_seen() || !trace.has(Notice::kImported);
    const bool is_cut =
        rank.uses_mpi ? !rank.end.is_seen() && has_bounds : rank.stuck_in != nullptr;
    if (is_cut && would_be_seen) {
      unfinished[rank.stuck_in == nullptr ? "" : rank.stuck_in->text].insert(process.rank.number);
      all_unfinished.insert(process.rank.number);
    }
  }
  job.unfinished_ranks.assign(all_unfinished.begin(), all_unfinished.end());

  const double in_mpi =
      ratio(accounts.job.unexplained_ns() - accounts.ready_in_mpi_ns(), accounts.rank_capacity.ns);
  if (!missing.empty()) {
    diagnosis.unjudged.push_back(
        fmt::format("Waiting for {} of {}, which {}. Those that were read spend {} of the run in "
                    "{} with no rank known to be late.",
                    readable_ranks(job.missing_ranks), readable_count(job.ranks),
                    why_missing(trace, asked, job), readable_share(in_mpi), calls));
  } else if (in_mpi >= kNotable && unfinished.empty() && !job.uses_mpi) {
    diagnosis.unjudged.push_back(fmt::format(
        "{} of the run, which ranks spend in communication with no rank known to be late: moving "
        "data, making groups, or in `send` and `recv`. `furrow summary --domain torch` lists the "
        "calls.",
        readable_share(in_mpi)));
  } else if (in_mpi >= kNotable && unfinished.empty() && !job.is_traffic_known) {
    diagnosis.unjudged.push_back(fmt::format(
        "{} of the run, which ranks spend in MPI, since the file does not say which calls belong "
        "together. `furrow record` does, and so shows who is late.",
        readable_share(in_mpi)));
  } else if (in_mpi >= kNotable && unfinished.empty()) {
    diagnosis.unjudged.push_back(fmt::format(
        "{} of the run, which ranks spend in MPI with no rank known to be late: moving data, or "
        "waiting for a window{}. `furrow summary --domain mpi` lists the "
        "calls.",
        readable_share(in_mpi),
        trace.filter.window.to_ns < trace.end_ns ? ", or in calls that end after --to-time" : ""));
  }
  if (const double share = ratio(between_polls_ns, accounts.rank_capacity.ns); share >= kNotable) {
    diagnosis.unjudged.push_back(fmt::format(
        "{} of the run, which ranks spend between tests or probes that found nothing, and which "
        "counts as work. If they only wait there, use MPI_Wait; if they work, put a range around "
        "that.",
        readable_share(share)));
  }
  if (!unfinished.empty()) caveats.push_back(unfinished_ranks_caveat(unfinished, job));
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
        counted(traffic.out_of_order, "message"), readable_duration(accounts.job.most_early_ns)));
  }
  if (ratio(other_calls_ns, accounts.rank_capacity.ns) >= kNotable) {
    diagnosis.unjudged.push_back(
        fmt::format("{} in {} on other threads than the ranks' main ones. `furrow summary "
                    "--domain {} --by thread` lists the calls.",
                    readable_duration(other_calls_ns), calls, job.uses_mpi ? "mpi" : "torch"));
  }
}

}  // namespace furrow::analysis
