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
constexpr std::array kBasisNames = {"typical", "sum", "few_calls"};
static_assert(kBasisNames.size() == static_cast<size_t>(diff::Basis::kFewCalls) + 1);

std::string change_object(const diff::Change& change) {
  return fmt::format(
      R"({{"change_ns": {}, "noise_ns": {}, "base_ns": {}, "percent": {}, "by_count_ns": {}, )"
      R"("per_call_ns": {}, "basis": "{}"}})",
      std::llround(change.ns()), std::llround(change.noise_ns), std::llround(change.base_ns),
      change.base_ns == 0 ? "null" : fmt::format("{:.2f}", change.percent()),
      std::llround(change.by_count_ns), std::llround(change.by_call_ns),
      kBasisNames[static_cast<size_t>(change.basis)]);
}

std::string entry_object(const diff::Entry* entry) {
  if (entry == nullptr) return "null";
  return fmt::format(R"({{"name": {}, "count": {}, "total_ns": {}, "self_ns": {}}})",
                     json_string(entry->name), entry->calls.count(), entry->calls.total().ns,
                     entry->calls.self().ns);
}

std::string identity_members(const diff::RangeChange& range) {
  const diff::Entry& entry = range.entry();
  return fmt::format(
      R"("domain": {}, "name": {}{}{})", json_string(entry.kind->domain), json_string(entry.name),
      entry.kind->scope.empty() ? "" : R"(, "scope": )" + json_string(entry.kind->scope),
      entry.is_pooled ? R"(, "pooled": true)" : "");
}

std::string profile_object(const std::string& path, const diff::Profile& profile) {
  return fmt::format(
      R"({{"path": {}, "complete": {}, "dropped": {}, "unfinished": {}, "threads": {}, "duration_ns": {}}})",
      json_string(path), profile.is_complete, profile.dropped, profile.unfinished, profile.threads,
      profile.duration_ns);
}

void write_gate(const diff::Gate& gate, const diff::Comparison& comparison, Output& output) {
  output.buffer() += fmt::format(
      ",\n \"gate\": "
      R"({{"limit_percent": {}, "passed": {}, "run_is_over": {}, "noise_percent": {:.2f}, "message": {})",
      gate.limit_percent, gate.passed, gate.run_is_over, gate.noise_percent,
      json_string(gate_outcome(gate, comparison)));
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
  output.buffer() += fmt::format(
      R"({{"verdict": "{}", "complete": {}, "message": {},)"
      "\n \"before\": {},\n \"after\": {},\n \"run\": {}",
      comparison.is_reliable() ? name_of(comparison.verdict) : "unknown", comparison.is_complete(),
      json_string(diff_headline(comparison)), profile_object(report.paths[0], comparison.before),
      profile_object(report.paths[1], comparison.after), change_object(comparison.run));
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
        change_object(range.total), entry_object(range.before), entry_object(range.after)));
  }
  ranges.close();
  output.buffer() += "}\n";
}

}  // namespace furrow::exporting
