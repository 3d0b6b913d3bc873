#include <fmt/core.h>

#include "base/text.h"
#include "export/formats.h"
#include "export/summary_fields.h"

namespace furrow::exporting {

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
  out += '\n';

  for (const analysis::Group& group : summary.groups) {
    for (const analysis::Row* row : group.ranges) {
      out += csv_field(row->name->operation->domain) + ',' + csv_field(row->name->text);
      for (const SummaryField& field : kSummaryFields) out += fmt::format(",{}", field.of(*row));
      if (summary.options.tree) out += fmt::format(",{}", row->depth);
      if (has_pid) out += fmt::format(",{}", group.thread->process->pid);
      if (has_tid) out += fmt::format(",{},{}", group.thread->tid, csv_field(group.thread->name));
      out += '\n';
      output.drain();
    }
  }
}

}  // namespace furrow::exporting
