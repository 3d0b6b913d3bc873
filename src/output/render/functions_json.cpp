#include <ranges>

#include "output/function_fields.h"
#include "output/render/summary_report.h"

namespace furrow::output {
namespace {

using analysis::FunctionGroup;
using analysis::FunctionTable;

void add_function(JsonWriter& json, const analysis::Function& function) {
  json.add("name", function.name).add("module", function.module);
  json.add("language", name_of(function.language)).add("layer", name_of(function.layer));
}

void add_causes(JsonWriter& json, const analysis::StateTimes& times) {
  json.add("blocked_on", [&] {
    for_each_cause(times, [&](std::string_view cause, uint64_t ns) {
      if (ns != 0) json.add(cause, ns);
    });
  });
}

void add_times(JsonWriter& json, const FunctionTable::Times& times) {
  for (const FunctionField& field : kFunctionFields) json.add(field.name, field.of(times));
  add_causes(json, times.with_idle());
}

void add_calls(JsonWriter& json, const FunctionTable& table, const FunctionTable::Row& row) {
  const auto add_call = [&](const FunctionTable::Call& call) {
    const analysis::Function& other = table.rows[call.other].function;
    json.add("name", other.name).add("module", other.module);
    json.add("cpu_ns", call.times.cpu_ns()).add("blocked_ns", call.times.blocked_ns());
  };
  json.add("callers", row.callers, add_call).add("callees", row.callees, add_call);
}

void add_sampling(JsonWriter& json, const analysis::FunctionSummary& summary) {
  json.add("way", name_of(summary.ways[0])).add("rate_hz", Rounded{summary.rate_hz(), 0});
  json.add_list("ways", [&] {
    for (const trace::SamplingWay way : summary.ways) json.item(name_of(way));
  });
  json.add("samples", summary.samples.all).add("with_stack", summary.samples.with_stack);
  json.add("cut", summary.samples.cut).add("whole_share", summary.whole_share());
}

void add_sampled_thread(JsonWriter& json, const analysis::SampledThread& sampled) {
  add_owner(json, analysis::Grouping::kThread, *sampled.thread);
  const analysis::StateTimes& times = sampled.times;
  json.add("cpu_ns", times.cpu_ns()).add("spinning_ns", times[trace::ThreadState::kSpinning]);
  json.add("ready_ns", times[trace::ThreadState::kReady]).add("blocked_ns", times.blocked_ns());
  add_causes(json, times);
  json.add("idle", sampled.is_idle);
}

}  // namespace

void add_functions(JsonWriter& json, const SummaryReport& report) {
  const analysis::FunctionSummary& summary = report.functions;
  json.add("sampling", summary.ways.empty() ? nullptr : &summary, add_sampling);
  json.add("sampled_threads", summary.threads, add_sampled_thread);

  // One list for all groups. `items_of` gives a group's, which `describe` adds.
  const auto add_table = [&](std::string_view key, const auto& items_of, const auto& describe) {
    json.add_list(key, [&] {
      for (const FunctionGroup& group : summary.groups) {
        for (const auto& item : items_of(group.table) | std::views::take(report.top())) {
          json.item([&] {
            describe(group.table, item);
            if (group.thread != nullptr) add_owner(json, summary.options.by, *group.thread);
          });
        }
      }
    });
  };
  add_table(
      "functions", [&](const FunctionTable& table) { return report.rows_of(table); },
      [&](const FunctionTable& table, const FunctionTable::Row* row) {
        add_function(json, row->function);
        add_times(json, *row);
        if (row->is_inlined) json.add("inlined", true);
        if (row->function.language == trace::Language::kPython)
          json.add("python_self_ns", row->python_self_ns);
        if (report.view.is_wanted) add_calls(json, table, *row);
      });
  if (!report.view.is_wanted) return;

  add_table(
      "lines", [&](const FunctionTable& table) { return report.kept_of(table, table.lines); },
      [&](const FunctionTable& table, const FunctionTable::Line* line) {
        add_function(json, table.rows[line->row].function);
        json.add("source", line->source).add("cpu_ns", line->cpu_ns);
      });
  add_table(
      "waits", [&](const FunctionTable& table) { return report.kept_of(table, table.waits); },
      [&](const FunctionTable& table, const FunctionTable::Wait* wait) {
        add_function(json, table.rows[wait->row].function);
        json.add("source", wait->source).add("call", wait->call);
        json.add("state", name_of(wait->state)).add("ns", wait->ns);
      });
  if (!report.ranges.options.tree) return;
  add_table(
      "call_tree", [](const FunctionTable& table) { return std::span(table.tree); },
      [&](const FunctionTable& table, const FunctionTable::Branch& branch) {
        add_function(json, table.rows[branch.row].function);
        add_times(json, branch);
        json.add("depth", branch.depth);
      });
}

}  // namespace furrow::output
