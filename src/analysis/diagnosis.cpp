#include "analysis/diagnosis.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/findings/findings.h"
#include "analysis/ledger/bookkeeper.h"
#include "analysis/ledger/device_keeper.h"
#include "analysis/ledger/efficiency.h"
#include "analysis/ledger/steps.h"
#include "base/units.h"

namespace furrow::analysis {
namespace {

Overhead overhead_of(const trace::Trace& trace, const Ledger& ledger) {
  // In readings of the clock, as bench/ finds them.
  constexpr double kAnnotationCost = 1.2;
  constexpr double kCallbackCost = 3;
  constexpr double kUsualClockNs = 10;

  Overhead overhead;
  for (const auto& [thread, account] : ledger.threads) {
    const trace::Cost& cost = trace.streams[thread->process->stream].cost;
    const double clock_ns = cost.clock_ps == 0 ? kUsualClockNs : real(cost.clock_ps) / 1000;
    const auto ns = static_cast<uint64_t>(clock_ns * (real(account.annotations) * kAnnotationCost +
                                                      real(account.callbacks) * kCallbackCost));
    overhead.events += account.annotations + account.callbacks;
    overhead.recording_ns += ns;
    overhead.waiting_ns += account.held_up_ns;
    overhead.share =
        std::clamp(ratio(ns + account.held_up_ns, trace.period().length()), overhead.share, 1.0);
  }
  for (const trace::Stream& stream : trace.streams) {
    if (stream.cost.collector_ns == 0) continue;
    overhead.collector_ns = overhead.collector_ns.value_or(0) + stream.cost.collector_ns;
  }
  return overhead;
}

// Outside any team that the trace shows.
bool has_lone_barrier(const Ledger& ledger) {
  return std::ranges::any_of(ledger.threads, [](const auto& thread) {
    return std::ranges::any_of(thread.second.solo, [](const auto& solo) {
      return solo.second.place->role == Role::kBarrierWait;
    });
  });
}

std::vector<std::string> caveats_on(const trace::Trace& trace, const Ledger& ledger,
                                    const Diagnosis& diagnosis, const DiagnosisOptions& options) {
  std::vector<std::string> caveats;
  const auto add_if = [&caveats](bool holds, std::string sentence) {
    if (holds) caveats.push_back(std::move(sentence));
  };
  const bool missed_team =
      diagnosis.basis == Basis::kRanges && has_holes(trace) && has_lone_barrier(ledger);
  add_if(missed_team,
         "The OpenMP team began while recording was off, so its waits pass for work. Record from "
         "the start, and choose the time with --from.");
  add_if(!missed_team && diagnosis.basis == Basis::kRanges && diagnosis.efficiency.threads > 1,
         "No OpenMP team ran, and nothing else tells work from waiting. So time inside any range "
         "counts as work.");
  add_if(!trace.is_complete() || trace.total(Severity::kDropped) != 0,
         "Events are missing from the trace, and the time that they covered may be misjudged.");
  add_if(trace.has(Notice::kExcluded),
         "Some names were not recorded. If waits were among them, those count as work.");
  add_if(has_holes(trace), "Recording was off at times, so time outside all ranges is not judged.");
  add_if(ledger.has_nested_teams, "A nested team counts as work of the thread that started it.");

  uint64_t late_ns = 0;
  for (const auto& [place, region] : ledger.regions) {
    if (!region.is_short()) late_ns += region.overhead.thread_ns;
  }
  const double late = ratio(late_ns, ledger.crew_capacity.ns);
  add_if(late >= options.least_share && late > 0,
         fmt::format("Threads were slow to start or to wake for {} of the time, which points to "
                     "more threads than free cores.",
                     readable_share(late)));
  add_if(diagnosis.overhead.share >= 0.05,
         fmt::format("Recording took about {} of one thread's time, so short ranges look longer "
                     "than they are; `record --exclude` leaves out the most frequent.",
                     readable_share(diagnosis.overhead.share)));
  return caveats;
}

std::vector<trace::Pass> passes_for(const trace::Trace& trace, const DiagnosisOptions& options,
                                    const trace::Filter& names, Diagnosis& result) {
  const auto plan = std::make_shared<Plan>(trace, names.chooses_names());
  const auto ledger = std::make_shared<Ledger>();
  trace::Pass devices = trace::make_pass<DeviceKeeper>(
      [plan](const trace::Share& share) {
        return DeviceKeeper(plan->places, share, plan->counts_gaps);
      },
      [ledger](DeviceKeeper& part) { ledger->merge(part.close()); },
      [&trace, plan, ledger] { explain_gaps(trace, plan->places, *ledger); });
  devices.wants = [](const trace::Thread& thread) {
    return thread.track.kind == trace::TrackKind::kQueue;
  };

  trace::Pass threads = trace::make_pass<Bookkeeper>(
      [plan](const trace::Share& share) { return Bookkeeper(*plan, share); },
      [ledger](Bookkeeper& part) { ledger->merge(part.close()); },
      [&trace, &result, options, names, plan, ledger] {
        ledger->settle(trace.period());
        result = {};
        judge_efficiency(*ledger, names, result);
        result.findings = find_all(*ledger, options, names);
        result.step = find_step(*ledger, names, trace.start_ns);
        result.overhead = overhead_of(trace, *ledger);
        result.caveats = caveats_on(trace, *ledger, result, options);
      });
  threads.wants = [](const trace::Thread& thread) { return !thread.is_device(); };
  return {devices, threads};
}

}  // namespace

bool can_share_reading(const trace::Filter& filter) {
  return filter.threads.empty() && !filter.chooses_names();
}

std::vector<trace::Pass> diagnosis_passes(const trace::Trace& trace,
                                          const DiagnosisOptions& options, Diagnosis& result) {
  return passes_for(trace, options, {}, result);
}

Diagnosis diagnose(trace::Trace& trace, const DiagnosisOptions& options,
                   const trace::Progress& progress) {
  const trace::Filter asked = std::exchange(trace.filter, {});
  trace.filter.window = asked.window;
  for (const trace::Process& process : trace.processes) {
    const auto is_kept = [&](const trace::Thread* thread) { return asked.keeps(*thread); };
    if (asked.threads.size() + asked.pids.size() != 0 &&
        std::ranges::any_of(process.threads, is_kept)) {
      trace.filter.pids.push_back(process.pid);
    }
  }

  Diagnosis diagnosis;
  trace::run_passes(trace, passes_for(trace, options, asked, diagnosis), progress);
  trace.filter = asked;
  if (!can_share_reading(asked) && diagnosis.basis != Basis::kNone) {
    diagnosis.caveats.emplace_back(
        "Efficiency is that of whole processes, whichever of their threads and names are chosen.");
  }
  return diagnosis;
}

}  // namespace furrow::analysis
