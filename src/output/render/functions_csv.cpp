#include <fmt/core.h>

#include <ranges>

#include "base/text.h"
#include "output/function_fields.h"
#include "output/render/summary_report.h"

namespace furrow::output {

void write_functions_csv(const SummaryReport& report, Output& output) {
  using analysis::FunctionTable;
  const analysis::SummaryOptions& options = report.ranges.options;
  std::string& out = output.buffer();
  out += "name,module,language,layer";
  for (const FunctionField& field : kFunctionFields) out += fmt::format(",{}", field.name);
  for_each_cause({}, [&](std::string_view cause, uint64_t) {
    out += fmt::format(",blocked_on_{}_ns", cause);
  });
  out += ",cpu_self_share,cpu_total_share";
  out += (options.tree ? ",depth" : ",python_self_ns") + owner_headings(report.trace, options.by);
  out += '\n';

  for (const analysis::FunctionGroup& group : report.functions.groups) {
    const auto write = [&](const analysis::Function& function, const FunctionTable::Times& times,
                           uint64_t last) {
      out += fmt::format("{},{},{},{}", csv_field(function.name), csv_field(function.module),
                         name_of(function.language), name_of(function.layer));
      for (const FunctionField& field : kFunctionFields) out += fmt::format(",{}", field.of(times));
      for_each_cause(times.with_idle(),
                     [&](std::string_view, uint64_t ns) { out += fmt::format(",{}", ns); });
      out += fmt::format(",{},{},{}{}\n", group.share_of(times.self), group.share_of(times.total),
                         last, owner_columns(report.trace, options.by, group.thread));
      output.drain();
    };
    if (options.tree) {
      for (const FunctionTable::Branch& branch : group.table.tree | std::views::take(report.top()))
        write(group.table.rows[branch.row].function, branch, branch.depth);
    } else {
      for (const auto* row : report.rows_of(group.table) | std::views::take(report.top()))
        write(row->function, *row, row->python_self_ns);
    }
  }
}

}  // namespace furrow::output
