// The part of a comparison that tells of device time.
#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/text.h"
#include "base/units.h"
#include "output/render/diff_formats.h"
#include "output/text_table.h"

namespace furrow::output {
namespace {

using analysis::diff::DeviceChange;
using analysis::diff::Verdict;
using analysis::diff::WorkChange;

// A mean over steps or runs need not be whole.
std::string mean_count(double count) {
  if (count < 100 && count != std::round(count)) return fmt::format("{:.1f}", count);
  return readable_count(analysis::rounded(count));
}

std::string counts_of(const WorkChange& row) {
  const std::string before = mean_count(row.sides[0].count);
  const std::string after = mean_count(row.sides[1].count);
  return before == after ? after : before + " -> " + after;
}

std::string percent_or_verdict(const WorkChange& row) {
  const bool is_matched = row.verdict != Verdict::kAdded && row.verdict != Verdict::kRemoved;
  return is_matched ? short_percent(row.time.percent(), true) : std::string(name_of(row.verdict));
}

void write_work_changes(std::span<const WorkChange> rows, const char* title, size_t most,
                        Output& output) {
  using enum TextColumn::Kind;
  if (rows.empty()) return;
  output.buffer() += '\n';
  TextTable table(output, {{"time"},
                           {"change"},
                           {"before", kNumber, 2},
                           {"after", kNumber, 1},
                           {"count", kNumber, 3},
                           {.title = title, .kind = kName, .widest = kWidestImportedName}});
  const auto time_of = [](const WorkChange::Side& side) {
    return side.names.empty() ? "" : diff_duration(side.ns);
  };
  for (const WorkChange& row : rows.first(std::min(rows.size(), most))) {
    table.add({signed_duration(row.time.ns()), percent_or_verdict(row), time_of(row.sides[0]),
               time_of(row.sides[1]), counts_of(row),
               row.name.empty() ? "(no operator)" : printable(row.name)});
  }
  table.finish();
  if (rows.size() <= most) return;
  write_rest_of_changes(rows.size() - most,
                        std::ranges::count_if(rows.subspan(most), &WorkChange::matters), output);
}

void add_work_change(JsonWriter& json, const WorkChange& row, bool has_names) {
  json.add("verdict", name_of(row.verdict)).add("matters", row.matters);
  json.add("time", row.time, add_change);
  for (const auto& [key, side] :
       {std::pair("before", &row.sides[0]), std::pair("after", &row.sides[1])}) {
    json.add(key, side->names.empty() ? nullptr : side, [&](const WorkChange::Side& of) {
      json.add("count", of.count).add("total_ns", Rounded{of.ns, 0});
      if (has_names) json.add("names", of.names);
    });
  }
}

}  // namespace

void write_device_change(const DiffReport& report, Output& output) {
  constexpr size_t kDefaultRows = 15;
  const analysis::diff::Comparison& comparison = report.comparison;
  const DeviceChange& change = *comparison.device;
  const std::string& old_device = comparison.before.runs[0].device.device;
  const std::string& new_device = comparison.after.runs[0].device.device;
  std::string& out = output.buffer();
  if (old_device != new_device)
    out += fmt::format("Devices: {} -> {}\n", printable(old_device), printable(new_device));
  out += fmt::format("\nDevice time{}: {} -> {}, {}\n", change.is_per_step ? " of one step" : "",
                     diff_duration(change.all.sides[0].ns), diff_duration(change.all.sides[1].ns),
                     percent_or_verdict(change.all));
  if (const auto [old_ns, new_ns] = change.left_out_ns; old_ns + new_ns != 0) {
    out += fmt::format("Left out, as launched in no step: {} before and {} after\n",
                       diff_duration(old_ns), diff_duration(new_ns));
  }
  write_work_changes(change.operators, "operator", report.top.value_or(kDefaultRows), output);
  write_work_changes(change.kinds, "kind", report.top.value_or(kDefaultRows), output);
}

void add_device_change(JsonWriter& json, const DeviceChange& change, size_t top) {
  json.add("per_step", change.is_per_step);
  add_work_change(json, change.all, false);
  json.add("left_out_before_ns", Rounded{change.left_out_ns[0], 0});
  json.add("left_out_after_ns", Rounded{change.left_out_ns[1], 0});
  const auto add_rows = [&](const char* key, std::span<const WorkChange> rows, bool has_names) {
    json.add(key, rows.first(std::min(rows.size(), top)), [&](const WorkChange& row) {
      json.add("name", row.name.empty() ? std::nullopt : std::optional(row.name));
      add_work_change(json, row, has_names && !row.name.empty());
    });
  };
  add_rows("operators", change.operators, true);
  add_rows("kinds", change.kinds, false);
}

}  // namespace furrow::output
