#include "query/summary_table.h"

#include <fmt/format.h>

#include "analysis/summary.h"
#include "export/summary_fields.h"

namespace furrow::query {

int add_summary(sqlite3* connection) {
  std::string sql =
      fmt::format("CREATE TABLE {} (domain TEXT, scope TEXT, name TEXT", kSummaryTable);
  for (const exporting::SummaryField& field : exporting::kSummaryFields)
    sql += fmt::format(", {} INTEGER", field.name);
  sql += ", threads INTEGER, share REAL)";
  return sqlite3_exec(connection, sql.c_str(), nullptr, nullptr, nullptr);
}

int fill_summary(sqlite3* connection, trace::Trace& trace, const trace::Progress& progress) {
  const analysis::Summary summary = analysis::summarize(trace, {}, progress);
  const std::vector<char> figures(exporting::kSummaryFields.size(), '?');
  const std::string sql = fmt::format("INSERT INTO {} VALUES (?, nullif(?, ''), ?, {}, ?, ?)",
                                      kSummaryTable, fmt::join(figures, ", "));
  sqlite3_stmt* insert = nullptr;
  int status = sqlite3_prepare_v2(connection, sql.c_str(), -1, &insert, nullptr);
  for (const analysis::Group& group : summary.groups) {
    for (const analysis::Row* row : group.ranges.rows) {
      if (status != SQLITE_OK) break;
      int at = 0;
      const analysis::Name& name = *row->name;
      for (const std::string& text : {name.operation->domain, std::string(name.scope), name.text})
        sqlite3_bind_text(insert, ++at, text.c_str(), -1, SQLITE_TRANSIENT);
      for (const exporting::SummaryField& field : exporting::kSummaryFields)
        sqlite3_bind_int64(insert, ++at, static_cast<int64_t>(field.of(*row)));
      sqlite3_bind_int64(insert, ++at, row->threads);
      sqlite3_bind_double(insert, ++at, summary.share_of(*row));
      sqlite3_step(insert);
      status = sqlite3_reset(insert);
    }
  }
  sqlite3_finalize(insert);
  return status;
}

}  // namespace furrow::query
