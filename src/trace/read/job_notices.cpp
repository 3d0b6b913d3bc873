#include "trace/read/job_notices.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <map>

#include "trace/format/chunk_scanner.h"
#include "trace/format/folder.h"
#include "trace/read/event_chunk.h"

namespace furrow::trace {
namespace {

bool is_of_rank(const Stream& stream) { return stream.membership.rank.is_known(); }

// That call does not return, so it is in its thread's last chunk. This goes by the file, since a
// reader may have only a part of the index.
bool has_abort(const Stream& stream) {
  std::map<uint32_t, uint32_t> last;  // sequence numbers, by thread
  for (ChunkScanner scanner(stream.path, stream.bytes); scanner.next();) {
    const ChunkHeader& header = scanner.header();
    if (header.kind == ChunkKind::kEvents) last[header.origin.thread] = header.sequence;
  }
  EventChunk chunk;
  for (ChunkScanner scanner(stream.path, stream.bytes); scanner.next();) {
    const ChunkHeader& header = scanner.header();
    if (header.kind != ChunkKind::kEvents || last[header.origin.thread] != header.sequence)
      continue;
    try {
      chunk.decode_dictionary(header, scanner.payload());
    } catch (const Malformed&) {
      continue;  // for the readings to report
    }
    const auto is_abort = [](const Label& label) { return label.role() == Role::kJobAbort; };
    if (std::ranges::any_of(chunk.labels, is_abort)) return true;
  }
  return false;
}

std::string ending_of(const RankSet& ranks, Outcome outcome) {
  const char* were = ranks.size() == 1 ? "was" : "were";
  switch (outcome.kind) {
    case Outcome::Kind::kExited:
      return fmt::format("{} exited with status {}", ranks.phrase(), outcome.code);
    case Outcome::Kind::kSignalled:
      return fmt::format("{} {} ended by signal {} ({})", ranks.phrase(), were, outcome.code,
                         strsignal(outcome.code));
    case Outcome::Kind::kUnknown: break;
  }
  return fmt::format("{} {} killed from outside, as a launcher does when another rank fails",
                     ranks.phrase(), were);
}

// Earliest first, since the first to fail is the likely cause. Returns how that one ended.
std::optional<Outcome> report_failures(Trace& trace) {
  struct Failure {
    Outcome outcome;
    RankSet ranks{};
    uint64_t first_ns = Window::kForever;
  };
  std::map<std::pair<Outcome::Kind, int>, Failure> by_outcome;
  RankSet aborted;
  for (const Stream& stream : trace.streams) {
    if (!is_of_rank(stream) || !stream.outcome) continue;
    const Outcome outcome = *stream.outcome;
    if (outcome.kind == Outcome::Kind::kExited && outcome.code == 0) continue;
    Failure& failure = by_outcome.try_emplace({outcome.kind, outcome.code}, outcome).first->second;
    failure.ranks.add(stream.membership.rank.number);
    failure.first_ns = std::min(failure.first_ns, stream.end_ns);
    if (has_abort(stream)) aborted.add(stream.membership.rank.number);
  }
  if (by_outcome.empty()) return std::nullopt;

  if (!aborted.empty()) {
    trace.add_notice(Notice::kRanksFailed, aborted.size(), aborted.phrase() + " called MPI_Abort");
  }
  std::vector<Failure> failures;
  failures.reserve(by_outcome.size());
  for (auto& [key, failure] : by_outcome) failures.push_back(std::move(failure));
  // What a launcher does to the rest can be over before a crash has written its core.
  std::ranges::stable_sort(failures, {}, [](const Failure& failure) {
    const auto [kind, code] = failure.outcome;
    return std::pair(
        kind == Outcome::Kind::kUnknown || (kind == Outcome::Kind::kSignalled && code == SIGTERM),
        failure.first_ns);
  });
  for (const Failure& failure : failures) {
    const RankSet ranks = failure.ranks.without(aborted);
    if (!ranks.empty()) {
      trace.add_notice(Notice::kRanksFailed, ranks.size(), ending_of(ranks, failure.outcome));
    }
  }
  return failures.front().outcome;
}

RankSet absent_ranks(const Trace& trace) {
  RankSet present;
  for (const Stream& stream : trace.streams) {
    if (is_of_rank(stream)) present.add(stream.membership.rank.number);
  }
  for (const Process& process : trace.processes) {
    if (process.rank.is_known()) present.add(process.rank.number);
  }
  return RankSet::below(trace.ranks).without(present);
}

bool do_all_overlap(const Trace& trace) {
  Window shared;
  for (const Stream& stream : trace.streams) {
    if (!stream.timebase.is_usable() || stream.threads.empty()) continue;
    shared = {std::max(shared.from_ns, stream.timebase.to_ns(0)),
              std::min(shared.to_ns, stream.end_ns)};
  }
  return shared.from_ns <= shared.to_ns;
}

// Other tools are usually asked for a few ranks, so the absence of the rest is no damage.
void describe_imported_job(Trace& trace) {
  trace.run.duration_ns = trace.end_ns - trace.start_ns;
  if (trace.run.unix_time_ns != 0) trace.run.unix_time_ns = trace.start_ns;
  std::map<std::string, std::set<size_t>> streams;
  for (const Process& process : trace.processes) {
    streams[process.rank.is_known()
                ? fmt::format("rank {}", process.rank.number)
                : fmt::format("process {} {}", process.pid, trace.streams[process.stream].host)]
        .insert(process.stream);
  }
  const auto repeated =
      std::ranges::find_if(streams, [](auto& of) { return of.second.size() > 1; });
  if (repeated != streams.end()) {
    const std::string& who = repeated->first;
    trace.add_notice(Notice::kImportRepeats, 1,
                     "several files are of " + who.substr(0, who.find_last_not_of(' ') + 1));
  } else if (!do_all_overlap(trace)) {
    trace.add_notice(Notice::kImportRepeats, 1, "some files do not overlap in time");
  }
  trace.left_out = absent_ranks(trace);
  if (trace.left_out.empty()) return;
  trace.add_notice(Notice::kImportLeftOut, trace.left_out.size(),
                   "ranks of the job whose files were not given");
}

void report_absences(Trace& trace, bool has_outer_stream) {
  const RankSet absent = absent_ranks(trace);
  const auto with_choice = std::ranges::find_if(
      trace.streams, [](const Stream& stream) { return !stream.membership.chosen.empty(); });
  if (with_choice != trace.streams.end())
    trace.left_out = absent.without(with_choice->membership.chosen);
  if (!trace.left_out.empty()) {
    trace.add_notice(Notice::kRanksLeftOut, trace.left_out.size(), trace.left_out.phrase());
  }
  const RankSet missing = absent.without(trace.left_out);
  if (missing.empty()) return;
  trace.add_notice(
      Notice::kRanksMissing, missing.size(),
      fmt::format("{} of {}; if nodes do not share its folder, copy their streams into it{}",
                  missing.phrase(), trace.ranks,
                  has_outer_stream ? ". If no such stream was made, put `furrow record` after the "
                                     "launcher, as in `mpirun furrow record -- ./program`"
                                   : ""));
}

}  // namespace

std::vector<std::filesystem::path> streams_of_other_jobs(const Trace& trace) {
  std::map<uint64_t, std::pair<size_t, uint64_t>> jobs;  // how many ranks, and how recent
  for (const Stream& stream : trace.streams) {
    if (!is_of_rank(stream)) continue;
    auto& [count, latest] = jobs[stream.membership.job];
    ++count;
    latest = std::max(latest, stream.membership.unix_time_ns);
  }
  if (jobs.empty()) return {};
  const uint64_t job =
      std::ranges::max_element(jobs, {}, [](const auto& entry) { return entry.second; })->first;
  std::vector<std::filesystem::path> others;
  for (const Stream& stream : trace.streams) {
    // One that has lost its membership may still have the job in its name.
    const bool is_own = stream.membership.job == job ||
                        (stream.membership.job == 0 && is_named_for(stream.path, job));
    if (!is_own) others.push_back(stream.path);
  }
  return others;
}

void describe_job(Trace& trace) {
  if (trace.has(Notice::kImported)) return describe_imported_job(trace);
  if (std::ranges::none_of(trace.streams, is_of_rank)) return;
  for (const Stream& stream : trace.streams) {
    const Rank rank = stream.membership.rank;
    if (rank.is_known()) trace.ranks = std::max({trace.ranks, rank.number + 1, rank.of});
  }
  const Stream& first = trace.streams.front();
  const bool has_outer_stream = !is_of_rank(first) && first.membership.job != 0;
  const std::optional<Outcome> failure = report_failures(trace);
  report_absences(trace, has_outer_stream);
  if (has_outer_stream) return;
  trace.run.duration_ns = trace.end_ns - trace.start_ns;
  if (failure) trace.run.outcome = *failure;
}

}  // namespace furrow::trace
