#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/text.h"
#include "export/diff_formats.h"
#include "export/json_list.h"

namespace furrow::exporting {
namespace {

namespace diff = analysis::diff;

constexpr std::array kCauseNames = {"none", "per_call", "count", "count_and_per_call",
                                    "tail", "children"};
static_assert(kCauseNames.size() == static_cast<size_t>(diff::Cause::kChildren) + 1);
constexpr std::array kBasisNames = {"sum", "few_calls", "runs"};
static_assert(kBasisNames.size() == static_cast<size_t>(diff::Basis::kRuns) + 1);

std::string change_object(const diff::Change& change) {
  return fmt::format(
      R"({{"change_ns": {}, "noise_ns": {}, "base_ns": {}, "percent": {}, "by_count_ns": {}, )"
      R"("per_call_ns": {}, "basis": "{}"}})",
      std::llround(change.ns()), std::llround(change.noise_ns), std::llround(change.base_ns),
      change.base_ns == 0 ? "null" : fmt::format("{:.2f}", change.percent()),
      std::llround(change.by_count_ns), std::llround(change.by_call_ns),
      kBasisNames[static_cast<size_t>(change.basis)]);
}

std::string entry_object(const diff::Profile& profile, const diff::Entry* entry) {
  if (entry == nullptr) return "null";
  const diff::Figures figures = per_run(profile, entry);
  return fmt::format(R"({{"name": {}, "count": {}, "total_ns": {}, "self_ns": {}}})",
                     json_string(entry->name), figures.count, figures.total_ns, figures.self_ns);
}

std::string identity_members(const diff::RangeChange& range) {
  const diff::Entry& entry = range.entry();
  return fmt::format(
      R"("domain": {}, "name": {}{}{})", json_string(entry.kind->domain), json_string(entry.name),
      entry.kind->scope.empty() ? "" : R"(, "scope": )" + json_string(entry.kind->scope),
      entry.is_pooled ? R"(, "pooled": true)" : "");
}

std::string profile_object(const std::string& path, const diff::Profile& profile) {
  uint64_t dropped = 0;
  uint64_t unfinished = 0;
  for (const diff::Run& run : profile.runs) {
    dropped += run.dropped;
    unfinished += run.unfinished;
  }
  return fmt::format(
      R"({{"path": {}, "runs": {}, "complete": {}, "dropped": {}, "unfinished": {}, "threads": {}, )"
      R"("duration_ns": {:.0f}, "mpi_startup_ns": {:.0f}}})",
      json_string(path), profile.runs.size(),
      std::ranges::all_of(profile.runs, &diff::Run::is_complete), dropped, unfinished,
      profile.runs[0].threads, profile.mean(&diff::Run::duration_ns),
      profile.mean(&diff::Run::mpi_startup_ns));
}

std::string step_object(const std::optional<diff::StepChange>& step) {
  if (!step) return "null";
  return fmt::format(
      R"({{"name": {}, "count_before": {:.0f}, "count_after": {:.0f}, "period": {}}})",
      json_string(step->name), step->steps_before, step->steps_after, change_object(step->period));
}

void write_gate(const diff::Gate& gate, const diff::Comparison& comparison, Output& output) {
  const diff::Change& change = comparison.clock.change();
  output.buffer() += fmt::format(
      ",\n \"gate\": "
      R"({{"limit_percent": {}, "passed": {}, "run_is_over": {}, "noise_percent": {:.2f}, "message": {})",
      comparison.limit_percent, gate.passed, gate.run_is_over,
      change.percent_of_base(change.noise_ns), json_string(gate_outcome(gate, comparison)));
  JsonList list(output, "ranges");
  for (const auto& [range, percent] : gate.offenders) {
    list.add(fmt::format(R"({}, "percent": {:.2f})", identity_members(*range), percent));
  }
  list.close();
  output.buffer() += '}';
}

}  // namespace

void write_diff_json(const DiffReport& report, Output& output) {
  const diff::Comparison& comparison = report.comparison;
  output.buffer() +=
      fmt::format(R"({{"verdict": "{}", "judged_by": "{}", "complete": {}, "message": {},)"
                  "\n \"before\": {},\n \"after\": {},\n \"run\": {},\n \"step\": {}",
                  name_of(comparison.verdict()),
                  kDiffYardsticks[static_cast<size_t>(comparison.clock.judged_by)].name,
                  comparison.is_complete(), json_string(diff_headline(comparison)),
                  profile_object(report.paths[0], comparison.before),
                  profile_object(report.paths[1], comparison.after),
                  change_object(comparison.clock.change()), step_object(comparison.clock.step));
  const std::optional<diff::Change>& steady = comparison.clock.steady;
  output.buffer() += ",\n \"steady\": " + (steady ? change_object(*steady) : "null");
  if (report.gate) write_gate(*report.gate, comparison, output);

  JsonList warnings(output, "warnings");
  for (const diff::Warning& warning : comparison.warnings) {
    warnings.add(fmt::format(R"("key": {}, "fails_gate": {}, "message": {})",
                             json_string(warning.key), warning.spoils,
                             json_string(warning.message)));
  }
  warnings.close();

  const size_t all = comparison.ranges.size();
  JsonList ranges(output, "ranges");
  for (const diff::RangeChange& range :
       std::span(comparison.ranges).first(std::min(all, report.top.value_or(all)))) {
    ranges.add(fmt::format(
        R"({}, "verdict": "{}", "cause": "{}", "matters": {}, "self": {}, "total": {}, "before": {}, "after": {})",
        identity_members(range), name_of(range.verdict),
        kCauseNames[static_cast<size_t>(range.cause)], range.matters, change_object(range.self),
        change_object(range.total), entry_object(comparison.before, range.before),
        entry_object(comparison.after, range.after)));
  }
  ranges.close();
  output.buffer() += "}\n";
}

}  // namespace furrow::exporting
