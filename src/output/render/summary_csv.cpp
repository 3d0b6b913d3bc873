#include <fmt/core.h>

#include "base/text.h"
#include "output/render/summary_report.h"
#include "output/summary_fields.h"

namespace furrow::output {
namespace {

constexpr std::array kTagColumns = {kCategoryTag, kColorTag};

std::string detail_columns(const analysis::Row& row) {
  static const analysis::Details kNone;
  const analysis::Details& details = row.details ? *row.details : kNone;
  std::string out = ',' + csv_field(row.name->scope);
  for (const std::string_view key : kTagColumns) {
    const auto tag = std::ranges::find(details.tags(), key, &analysis::Details::Tag::key);
    out += ',' + (tag == details.tags().end() ? "" : csv_field(all_values(*tag)));
  }
  for (const ValueField& field : kValueFields) {
    out += ',' + (details.values().count == 0 ? "" : exact_number(field.of(details.values())));
  }
  return out;
}

std::string spread_headings() {
  std::string out = ",ranks";
  for (const SpreadTime& time : kSpreadTimes) {
    for (const char* field : kSpreadFields) out += fmt::format(",rank_{}_{}", time.name, field);
  }
  return out;
}

std::string spread_columns(const analysis::Row& row) {
  std::string out(row.over_ranks ? 1 : 1 + kSpreadTimes.size() * kSpreadFields.size(), ',');
  if (!row.over_ranks) return out;
  out += std::to_string(row.over_ranks->ranks);
  for (const SpreadTime& time : kSpreadTimes) {
    out += fmt::format(",{}", fmt::join(figures_of(*row.over_ranks, time), ","));
  }
  return out;
}

}  // namespace

void write_summary_csv(const SummaryReport& report, Output& output) {
  if (report.view.is_wanted) return write_functions_csv(report, output);
  using analysis::Grouping;
  const trace::Trace& trace = report.trace;
  const analysis::Summary& summary = report.ranges;
  const Grouping by = summary.options.by;
  const bool has_spread = trace.ranks != 0 && by == Grouping::kNone;
  std::string& out = output.buffer();

  out += "domain,name";
  for (const SummaryField& field : kSummaryFields) out += fmt::format(",{}", field.name);
  if (summary.options.tree) out += ",depth";
  if (is_of_device_work(by)) out += fmt::format(",{}", key_of(by));
  out += owner_headings(trace, by);
  out += fmt::format(",type,{}", kScopeTag);
  for (const std::string_view key : kTagColumns) out += fmt::format(",{}", key);
  for (const ValueField& field : kValueFields) out += fmt::format(",value_{}", field.name);
  if (has_spread) out += spread_headings();
  out += ",threads,share\n";

  for (const analysis::Group& group : summary.groups) {
    for (const auto& [type, table] :
         {std::pair("range", &group.ranges), std::pair("counter", &group.counters)}) {
      for (const analysis::Row* row : table->rows) {
        out += csv_field(row->name->operation->domain) + ',' + csv_field(row->name->text);
        for (const SummaryField& field : kSummaryFields) out += fmt::format(",{}", field.of(*row));
        if (summary.options.tree) out += fmt::format(",{}", row->depth);
        if (is_of_device_work(by)) out += ',' + csv_field(group.title);
        out += owner_columns(trace, by, group.thread);
        out += fmt::format(",{}{}{}", type, detail_columns(*row),
                           has_spread ? spread_columns(*row) : "");
        out += table == &group.ranges
                   ? fmt::format(",{},{}\n", row->threads, summary.share_of(*row))
                   : ",,\n";
        output.drain();
      }
    }
  }
}

}  // namespace furrow::output
