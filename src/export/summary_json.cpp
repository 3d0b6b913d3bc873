// Written as it goes, with no document in memory: a summary can have a million rows.
#include <fmt/core.h>

#include "base/text.h"
#include "export/formats.h"
#include "export/json_list.h"
#include "export/phrases.h"
#include "export/summary_fields.h"

namespace furrow::exporting {
namespace {

using analysis::Group;
using analysis::Grouping;
using analysis::Row;

std::string name_members(const analysis::Name& name) {
  return fmt::format(R"("domain": {}, "name": {}, "op": {}{})", json_string(name.operation->domain),
                     json_string(name.text), json_string(name.operation->op),
                     name.scope.empty() ? "" : R"(, "scope": )" + json_string(name.scope));
}

std::string detail_members(const Row& row) {
  if (!row.details) return "";
  std::string members;
  for (const analysis::Details::Tag& tag : row.details->tags()) {
    members += fmt::format(", {}: {}", json_string(tag.key), json_string(all_values(tag)));
  }
  const analysis::Details::Values& values = row.details->values();
  if (values.count == 0) return members;
  members += fmt::format(R"(, "value": {{"count": {})", values.count);
  for (const ValueField& field : kValueFields) {
    members += fmt::format(R"(, "{}": {})", field.name, exact_number(field.of(values)));
  }
  return members + '}';
}

std::string spread_members(const Row& row) {
  if (!row.over_ranks) return "";
  std::string members = fmt::format(R"(, "over_ranks": {{"ranks": {})", row.over_ranks->ranks);
  for (const SpreadTime& time : kSpreadTimes) {
    const auto figures = figures_of(*row.over_ranks, time);
    members += fmt::format(R"(, "{}": {{)", time.name);
    for (size_t at = 0; at < figures.size(); ++at) {
      members += fmt::format(R"({}"{}": {})", at == 0 ? "" : ", ", kSpreadFields[at], figures[at]);
    }
    members += '}';
  }
  return members + '}';
}

std::string place_members(Grouping by, const trace::Thread& thread) {
  const trace::Process& process = *thread.process;
  std::string members =
      process.rank.is_known() ? fmt::format(R"(, "rank": {})", process.rank.number) : "";
  if (by == Grouping::kRank) return members;
  members += fmt::format(R"(, "pid": {}, "process": {})", process.pid, json_string(process.name()));
  if (by == Grouping::kThread) {
    members += fmt::format(R"(, "tid": {}, "thread": {})", thread.tid, json_string(thread.name));
  }
  return members;
}

std::string group_members(Grouping by, const Group& group) {
  if (!group.range.empty())
    return fmt::format(R"(, "{}": {})", kRangeTag, json_string(group.range));
  return group.thread == nullptr ? "" : place_members(by, *group.thread);
}

void write_device_time(const analysis::Summary& summary, Output& output) {
  JsonList list(output, "device_time");
  for (const Group& group : summary.groups) {
    list.add(fmt::format(R"("count": {}, "total_ns": {}{})", group.ranges.events, group.self_ns,
                         group_members(Grouping::kRange, group)));
  }
  list.close();
}

void write_ranges(const analysis::Summary& summary, Output& output) {
  JsonList list(output, "ranges");
  for (const Group& group : summary.groups) {
    for (const Row* row : group.ranges.rows) {
      std::string members = name_members(*row->name);
      for (const SummaryField& field : kSummaryFields) {
        members += fmt::format(R"(, "{}": {})", field.name, field.of(*row));
      }
      members +=
          fmt::format(R"(, "threads": {}, "share": {})", row->threads, summary.share_of(*row));
      if (summary.options.tree) members += fmt::format(R"(, "depth": {})", row->depth);
      list.add(members + detail_members(*row) + spread_members(*row) +
               group_members(summary.options.by, group));
    }
  }
  list.close();
}

void write_instants(const analysis::Summary& summary, std::string_view name,
                    analysis::Table Group::* table, Output& output) {
  JsonList list(output, name);
  for (const Group& group : summary.groups) {
    for (const Row* row : (group.*table).rows) {
      list.add(fmt::format(R"({}, "count": {}{}{})", name_members(*row->name),
                           row->durations.count(), detail_members(*row),
                           group_members(summary.options.by, group)));
    }
  }
  list.close();
}

}  // namespace

void write_summary_json(const trace::Trace& trace, const analysis::Summary& summary,
                        Output& output) {
  output.buffer() += fmt::format(
      R"({{"complete": {}, "dropped": {}, "unfinished": {}, "misuse": {}, "duration_ns": {})",
      trace.is_complete(), trace.total(Severity::kDropped), summary.unfinished_count,
      trace.total(Severity::kMisuse), trace.run.duration_ns);
  if (trace.ranks != 0) output.buffer() += fmt::format(R"(, "ranks": {})", trace.ranks);
  if (const auto& [count, error_ns] = trace.clocks; trace.ranks != 0 || count > 1) {
    output.buffer() += fmt::format(R"(, "clocks": {}, "clock_error_ns": {})", count,
                                   error_ns ? std::to_string(*error_ns) : "null");
  }

  JsonList notices(output, "notices");
  for (const trace::NoticeEntry& notice : trace.notices) {
    notices.add(fmt::format(R"("key": {}, "severity": "{}", "count": {}, "message": {})",
                            json_string(notice.key), name_of(notice.severity), notice.count,
                            json_string(notice.message)));
  }
  notices.close();

  if (summary.options.by == Grouping::kRange) write_device_time(summary, output);
  write_ranges(summary, output);
  write_instants(summary, "marks", &Group::marks, output);
  write_instants(summary, "counters", &Group::counters, output);

  JsonList open(output, "open_at_end");
  for (const analysis::UnfinishedRange& range : summary.unfinished) {
    open.add(fmt::format(R"({}, "duration_ns": {}{})", name_members(*range.name), range.duration_ns,
                         place_members(Grouping::kThread, *range.thread)));
  }
  open.close();
  output.buffer() += "}\n";
}

}  // namespace furrow::exporting
