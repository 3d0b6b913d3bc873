#include "output/render/notices.h"
#include "output/render/summary_report.h"
#include "output/summary_fields.h"

namespace furrow::output {
namespace {

using analysis::Group;
using analysis::Grouping;
using analysis::Row;

void add_name(JsonWriter& json, const analysis::Name& name) {
  json.add("domain", name.operation->domain).add("name", name.text).add("op", name.operation->op);
  if (!name.scope.empty()) json.add("scope", name.scope);
}

void add_details(JsonWriter& json, const Row& row) {
  if (!row.details) return;
  for (const analysis::Details::Tag& tag : row.details->tags()) json.add(tag.key, all_values(tag));
  const analysis::Details::Values& values = row.details->values();
  if (values.count == 0) return;
  json.add("value", [&] {
    json.add("count", values.count);
    for (const ValueField& field : kValueFields)
      json.add(field.name, RawJson{exact_number(field.of(values))});
  });
}

void add_spreads(JsonWriter& json, const analysis::OverRanks& over_ranks) {
  json.add("ranks", over_ranks.ranks);
  for (const SpreadTime& time : kSpreadTimes) {
    const auto figures = figures_of(over_ranks, time);
    json.add(time.name, [&] {
      for (size_t at = 0; at < figures.size(); ++at) json.add(kSpreadFields[at], figures[at]);
    });
  }
}

void add_group(JsonWriter& json, Grouping by, const Group& group) {
  if (!group.title.empty()) {
    json.add(key_of(by), group.title);
  } else if (group.thread != nullptr) {
    add_owner(json, by, *group.thread);
  }
}

void add_tables(JsonWriter& json, const analysis::Summary& summary) {
  const auto add_table = [&](std::string_view key, analysis::Table Group::* table, auto figures) {
    json.add_list(key, [&] {
      for (const Group& group : summary.groups) {
        for (const Row* row : (group.*table).rows) {
          json.item([&] {
            add_name(json, *row->name);
            figures(*row);
            add_details(json, *row);
            if (table == &Group::ranges && row->over_ranks)
              json.add("over_ranks", *row->over_ranks, add_spreads);
            add_group(json, summary.options.by, group);
          });
        }
      }
    });
  };
  add_table("ranges", &Group::ranges, [&](const Row& row) {
    for (const SummaryField& field : kSummaryFields) json.add(field.name, field.of(row));
    json.add("threads", row.threads).add("share", RawJson{fmt::to_string(summary.share_of(row))});
    if (summary.options.tree) json.add("depth", row.depth);
  });
  const auto add_count = [&](const Row& row) { json.add("count", row.durations.count()); };
  add_table("marks", &Group::marks, add_count);
  add_table("counters", &Group::counters, add_count);
}

}  // namespace

void write_summary_json(const SummaryReport& report, Output& output) {
  const trace::Trace& trace = report.trace;
  const analysis::Summary& summary = report.ranges;
  JsonWriter::write(output, [&](JsonWriter& json) {
    json.add("complete", trace.is_complete()).add("dropped", trace.total(Severity::kDropped));
    json.add("unfinished", summary.unfinished_count).add("misuse", trace.total(Severity::kMisuse));
    json.add("duration_ns", trace.run.duration_ns);
    if (trace.ranks != 0) json.add("ranks", trace.ranks);
    if (const auto& [count, error_ns] = trace.clocks; trace.ranks != 0 || count > 1)
      json.add("clocks", count).add("clock_error_ns", error_ns);
    json.add("notices", trace.notices, [&](const trace::NoticeEntry& notice) {
      json.add("key", notice.key).add("severity", name_of(notice.severity));
      json.add("count", notice.count).add("message", notice.message);
    });
    if (is_of_device_work(summary.options.by)) {
      json.add("device_time", summary.groups, [&](const Group& group) {
        json.add("count", group.ranges.events).add("total_ns", group.self_ns);
        add_group(json, summary.options.by, group);
      });
    }
    add_tables(json, summary);
    json.add("open_at_end", summary.unfinished, [&](const analysis::UnfinishedRange& range) {
      add_name(json, *range.name);
      json.add("duration_ns", range.duration_ns);
      add_owner(json, Grouping::kThread, *range.thread);
    });
    add_functions(json, report);
  });
}

}  // namespace furrow::output
