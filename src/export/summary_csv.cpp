#include <fmt/core.h>

#include "base/text.h"
#include "export/formats.h"
#include "export/summary_fields.h"

namespace furrow::exporting {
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

}  // namespace

void write_summary_csv(const trace::Trace& /*trace*/, const analysis::Summary& summary,
                       Output& output) {
  const bool has_pid = summary.options.by != analysis::Grouping::kNone;
  const bool has_tid = summary.options.by == analysis::Grouping::kThread;
  std::string& out = output.buffer();

  out += "domain,name";
  for (const SummaryField& field : kSummaryFields) out += fmt::format(",{}", field.name);
  if (summary.options.tree) out += ",depth";
  if (has_pid) out += ",pid";
  if (has_tid) out += ",tid,thread";
  out += fmt::format(",type,{}", kScopeTag);
  for (const std::string_view key : kTagColumns) out += fmt::format(",{}", key);
  for (const ValueField& field : kValueFields) out += fmt::format(",value_{}", field.name);
  out += '\n';

  for (const analysis::Group& group : summary.groups) {
    for (const auto& [type, table] :
         {std::pair("range", &group.ranges), std::pair("counter", &group.counters)}) {
      for (const analysis::Row* row : table->rows) {
        out += csv_field(row->name->operation->domain) + ',' + csv_field(row->name->text);
        for (const SummaryField& field : kSummaryFields) out += fmt::format(",{}", field.of(*row));
        if (summary.options.tree) out += fmt::format(",{}", row->depth);
        if (has_pid) out += fmt::format(",{}", group.thread->process->pid);
        if (has_tid) out += fmt::format(",{},{}", group.thread->tid, csv_field(group.thread->name));
        out += fmt::format(",{}{}\n", type, detail_columns(*row));
        output.drain();
      }
    }
  }
}

}  // namespace furrow::exporting
