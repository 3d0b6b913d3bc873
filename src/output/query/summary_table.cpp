#include <fmt/format.h>

#include "analysis/summary/summary.h"
#include "base/lists.h"
#include "output/query/tables.h"
#include "output/summary_fields.h"

namespace furrow::query {

namespace {

std::vector<std::string_view> figure_columns() {
  return list_of<std::string_view>(output::kSummaryFields, &output::SummaryField::name);
}

}  // namespace

void add_summary(sqlite::Store& store) {
  store.run(
      fmt::format("CREATE TABLE summary (domain TEXT, scope TEXT, name TEXT, {} INTEGER, threads "
                  "INTEGER, share REAL)",
                  fmt::join(figure_columns(), " INTEGER, ")));
}

void fill_summary(sqlite::Store& store, trace::Trace& trace, const trace::Progress& progress) {
  const analysis::Summary summary = analysis::summarize(trace, {}, progress);
  sqlite::Inserter rows(
      store, "summary",
      fmt::format("domain, scope, name, {}, threads, share", fmt::join(figure_columns(), ", ")));
  for (const analysis::Group& group : summary.groups) {
    for (const analysis::Row* row : group.ranges.rows) {
      const analysis::Name& name = *row->name;
      const auto figure = [row](const output::SummaryField& field) { return field.of(*row); };
      rows.add(name.operation->domain,
               name.scope.empty() ? std::nullopt : std::optional(name.scope), name.text,
               list_of<uint64_t>(output::kSummaryFields, figure), row->threads,
               summary.share_of(*row));
    }
  }
  rows.flush();
}

}  // namespace furrow::query
