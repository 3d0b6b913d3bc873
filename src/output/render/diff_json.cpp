#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "analysis/diff/sampled_run.h"
#include "output/json_writer.h"
#include "output/render/diff_formats.h"

namespace furrow::output {
namespace {

namespace diff = analysis::diff;

constexpr std::array kCauseNames = {"none", "per_call", "count", "count_and_per_call",
                                    "tail", "children"};
static_assert(kCauseNames.size() == static_cast<size_t>(diff::Cause::kChildren) + 1);
constexpr std::array kBasisNames = {"sum", "few_calls", "runs"};
static_assert(kBasisNames.size() == static_cast<size_t>(diff::Basis::kRuns) + 1);

void add_entry(JsonWriter& json, std::string_view key, const diff::Profile& profile,
               const diff::Entry* found) {
  json.add(key, found, [&](const diff::Entry& entry) {
    const diff::Figures figures = per_run(profile, &entry);
    json.add("name", entry.name).add("count", figures.count);
    json.add("total_ns", figures.total_ns).add("self_ns", figures.self_ns);
  });
}

void add_identity(JsonWriter& json, const diff::RangeChange& range) {
  const diff::Entry& entry = range.entry();
  json.add("domain", entry.kind->domain).add("name", entry.name);
  if (!entry.kind->scope.empty()) json.add("scope", entry.kind->scope);
  if (entry.is_pooled) json.add("pooled", true);
}

void add_function_change(JsonWriter& json, const diff::FunctionChange& row) {
  constexpr std::array kCauses = {"none", "cpu", "blocked", "spinning", "callees"};
  static_assert(kCauses.size() == static_cast<size_t>(diff::FunctionChange::Cause::kCallees) + 1);
  json.add("name", row.function.name).add("module", row.function.module);
  json.add("language", name_of(row.function.language));
  if (row.is_pooled) json.add("pooled", true);
  json.add("verdict", name_of(row.verdict)).add("cause", kCauses[static_cast<size_t>(row.cause)]);
  json.add("matters", row.verdict != diff::Verdict::kSame);
  json.add("cpu_self", row.cpu_self, add_change).add("cpu_own", row.cpu_own, add_change);
  json.add("cpu_total", row.cpu_total, add_change).add("blocked_own", row.blocked_own, add_change);
  json.add("blocked_total", row.blocked_total, add_change);
}

void add_profile(JsonWriter& json, const std::string& path, const diff::Profile& profile) {
  json.add("path", path).add("runs", profile.runs.size());
  json.add("sampled_runs", samples_of(profile).size());
  json.add("complete", std::ranges::all_of(profile.runs, &diff::Run::is_complete));
  json.add("dropped", sum_of(profile.runs, &diff::Run::dropped));
  json.add("unfinished", sum_of(profile.runs, &diff::Run::unfinished));
  json.add("threads", profile.runs[0].threads);
  json.add("duration_ns", Rounded{profile.mean(&diff::Run::duration_ns), 0});
  json.add("mpi_startup_ns", Rounded{profile.mean(&diff::Run::mpi_startup_ns), 0});
}

void add_gate(JsonWriter& json, const diff::Gate& gate, const diff::Comparison& comparison) {
  const diff::Change& change = comparison.timing.change();
  json.add("limit_percent", RawJson{fmt::to_string(comparison.limit_percent)});
  json.add("passed", gate.passed).add("run_is_over", gate.run_is_over);
  json.add("noise_percent", Rounded{change.percent_of_base(change.noise_ns), 2});
  json.add("message", gate_outcome(gate, comparison));
  json.add("ranges", gate.offenders, [&](const auto& offender) {
    const auto& [range, percent] = offender;
    add_identity(json, *range);
    json.add("percent", Rounded{percent, 2});
  });
}

void add_comparison(JsonWriter& json, const DiffReport& report) {
  const diff::Comparison& comparison = report.comparison;
  json.add("verdict", name_of(comparison.verdict()));
  json.add("judged_by", kDiffMetrics[static_cast<size_t>(comparison.timing.judged_by)].name);
  json.add("complete", comparison.is_complete()).add("message", diff_headline(comparison));
  json.add("before", [&] { add_profile(json, report.paths[0], comparison.before); });
  json.add("after", [&] { add_profile(json, report.paths[1], comparison.after); });
  json.add("run", comparison.timing.change(), add_change);
  json.add("step", comparison.timing.step, [&](const diff::StepChange& step) {
    json.add("name", step.name).add("count_before", Rounded{step.steps_before, 0});
    json.add("count_after", Rounded{step.steps_after, 0}).add("period", step.period, add_change);
  });
  json.add("steady", comparison.timing.steady, add_change);
  if (report.gate) json.add("gate", [&] { add_gate(json, *report.gate, comparison); });
  json.add("warnings", comparison.warnings, [&](const diff::Warning& warning) {
    json.add("key", warning.key)
        .add("fails_gate", warning.fails_gate)
        .add("message", warning.message);
  });
  json.add("device_time", comparison.device, [&](const diff::DeviceChange& change) {
    add_device_change(json, change, report.top.value_or(SIZE_MAX));
  });

  const size_t all = comparison.ranges.size();
  const auto shown = std::span(comparison.ranges).first(std::min(all, report.top.value_or(all)));
  json.add("ranges", shown, [&](const diff::RangeChange& range) {
    add_identity(json, range);
    json.add("verdict", name_of(range.verdict));
    json.add("cause", kCauseNames[static_cast<size_t>(range.cause)]).add("matters", range.matters);
    json.add("self", range.self, add_change).add("total", range.total, add_change);
    add_entry(json, "before", comparison.before, range.before);
    add_entry(json, "after", comparison.after, range.after);
  });
  const std::span functions(comparison.functions);
  json.add("functions", functions.first(std::min(functions.size(), report.top.value_or(SIZE_MAX))),
           add_function_change);
}

}  // namespace

void add_change(JsonWriter& json, const diff::Change& change) {
  json.add("change_ns", std::llround(change.ns())).add("noise_ns", std::llround(change.noise_ns));
  json.add("base_ns", std::llround(change.base_ns));
  json.add("percent", Rounded{change.base_ns == 0 ? NAN : change.percent(), 2});
  json.add("by_count_ns", std::llround(change.by_count_ns));
  json.add("per_call_ns", std::llround(change.by_call_ns));
  json.add("basis", kBasisNames[static_cast<size_t>(change.basis)]);
}

void write_diff_json(const DiffReport& report, Output& output) {
  JsonWriter::write(output, [&](JsonWriter& json) { add_comparison(json, report); });
}

}  // namespace furrow::output
