#include "output/render/diagnosis_training.h"

#include <fmt/core.h>

#include <ranges>

#include "analysis/arithmetic.h"
#include "base/text.h"
#include "base/units.h"
#include "output/text_table.h"

namespace furrow::output {
namespace {

void add_step_group(JsonWriter& json, const analysis::StepGroup& group) {
  json.add("count", group.count).add("total_ns", group.total_ns());
  json.add("parts", group.parts, add_step_parts);
}

}  // namespace

void write_step_parts(const analysis::Step& step, Output& output) {
  const analysis::Training& training = *step.training;
  const std::array groups = {std::pair(&training.steady, "steady"),
                             std::pair(&training.warm_up, "warm-up"),
                             std::pair(&training.recompiling, "recompiling")};
  const auto is_shown = [&](analysis::StepPart part) {
    return part != analysis::StepPart::kDeviceWait ||
           std::ranges::any_of(groups,
                               [part](const auto& group) { return group.first->parts[part] != 0; });
  };
  std::vector<TextColumn> columns;
  for (const analysis::StepPartName& each : analysis::kStepParts) {
    if (is_shown(each.part)) columns.push_back({std::string(each.title)});
  }
  const Rank& rank = step.thread->process->rank;
  columns.insert(columns.end(),
                 {{"mean"},
                  {"count"},
                  {rank.is_known() ? fmt::format("steps of rank {}", rank.number) : "steps",
                   TextColumn::Kind::kName}});
  TextTable table(output, columns);
  for (const auto& [group, title] : groups) {
    if (group->count == 0) continue;
    std::vector<std::string> cells;
    for (const analysis::StepPartName& each : analysis::kStepParts) {
      if (is_shown(each.part))
        cells.push_back(
            readable_share(analysis::ratio(group->parts[each.part], group->total_ns())));
    }
    cells.insert(cells.end(), {readable_duration(group->total_ns() / group->count),
                               readable_count(group->count), title});
    table.add(cells);
  }
  table.finish();
}

void write_operator_lines(const std::vector<analysis::OperatorLines>& operators, size_t top,
                          Output& output) {
  constexpr size_t kMostLines = 3;
  if (operators.empty() || top == 0) return;
  output.buffer() += '\n';
  TextTable table(output, {{"time"},
                           {"count"},
                           {"samples"},
                           {"operators, and the lines that call them", TextColumn::Kind::kName}});
  for (const analysis::OperatorLines& row : operators | std::views::take(top)) {
    table.add({readable_duration(row.total_ns), readable_count(row.count),
               row.samples == 0 ? "" : readable_count(row.samples), printable(row.name)});
    for (const auto& line : row.lines | std::views::take(kMostLines))
      table.add({"", "", "",
                 printable(fmt::format("  {:>6}  {} in {}", readable_share(line.share), line.source,
                                       line.function))});
  }
  table.finish();
}

void add_step_parts(JsonWriter& json, const analysis::StepParts& parts) {
  for (const analysis::StepPartName& each : analysis::kStepParts)
    json.add(each.key, parts[each.part]);
}

void add_training(JsonWriter& json, const analysis::Training& training) {
  json.add("ended_by_name", training.is_ended_by_name);
  json.add("steady", training.steady, add_step_group)
      .add("warm_up", training.warm_up, add_step_group);
  json.add("recompiling", training.recompiling, add_step_group);
  json.add("start_up_ns", training.start_up_ns).add("between_ns", training.between_ns);
  json.add("wind_down_ns", training.wind_down_ns)
      .add("garbage_collection_ns", training.collecting_ns);
}

void add_operator_lines(JsonWriter& json, const analysis::OperatorLines& row) {
  json.add("name", row.name)
      .add("count", row.count)
      .add("total_ns", row.total_ns)
      .add("samples", row.samples);
  json.add("lines", row.lines, [&](const analysis::OperatorLines::Line& line) {
    json.add("function", line.function)
        .add("source", line.source)
        .add("share", Rounded{line.share, 6});
  });
}

}  // namespace furrow::output
