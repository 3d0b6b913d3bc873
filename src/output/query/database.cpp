#include "output/query/database.h"

#include <fmt/format.h>

#include <cmath>

#include "base/error.h"
#include "base/nearest.h"
#include "base/text.h"

namespace furrow::query {
namespace {

constexpr std::string_view kOnlyReading = "a query can only read the trace; give one SELECT";

// Refuses what acts as soon as it is prepared, or reaches outside. Writes are refused later.
// It also learns which of the late tables the statement reads.
int authorize(void* fills, int action, const char* first, const char* second,
              const char* /*database*/, const char* /*view*/) {
  const auto is = [](const char* name, const char* other) {
    return sqlite3_stricmp(name, other) == 0;
  };
  switch (action) {
    case SQLITE_READ:
      for (const LateTable& table : kLateTables) {
        if (is(first, table.name)) static_cast<std::set<Fill*>*>(fills)->insert(table.fill);
      }
      return SQLITE_OK;
    case SQLITE_ATTACH:
    case SQLITE_DETACH: return SQLITE_DENY;
    case SQLITE_PRAGMA:
      return is(first, "table_info") || is(first, "function_list") ? SQLITE_OK : SQLITE_DENY;
    case SQLITE_FUNCTION:
      return is(second, "load_extension") || is(second, "fts3_tokenizer") ? SQLITE_DENY : SQLITE_OK;
    default: return SQLITE_OK;
  }
}

void read_cell(sqlite3_stmt* statement, int at, Cell& cell) {
  const int type = sqlite3_column_type(statement, at);
  cell.text.clear();
  cell.type = Cell::Type::kNumber;
  if (type == SQLITE_NULL) {
    cell.type = Cell::Type::kNull;
  } else if (type == SQLITE_INTEGER) {
    const fmt::format_int digits(sqlite3_column_int64(statement, at));
    cell.text.append(digits.data(), digits.size());
  } else if (type == SQLITE_FLOAT) {
    const double number = sqlite3_column_double(statement, at);
    cell.text = fmt::format("{}", number);
    if (!std::isfinite(number)) cell.type = Cell::Type::kText;
  } else {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, at));
    cell = {Cell::Type::kText,
            to_utf8({bytes, static_cast<size_t>(sqlite3_column_bytes(statement, at))})};
  }
}

// The name in a message like "no such column: r.nam", or "".
std::string missing(std::string_view what, const std::string& message) {
  const std::string opening = fmt::format("no such {}: ", what);
  if (!message.starts_with(opening)) return "";
  return message.substr(std::max(opening.size(), message.rfind('.') + 1));
}

}  // namespace

Query::Query(trace::Trace& trace, const std::string& sql, trace::Progress progress)
    : trace_(trace), source_{trace, std::move(progress)} {
  add_event_tables(store_, source_);
  add_threads(store_, trace_);
  add_summary(store_);
  add_sample_tables(store_);
  add_device_work(store_);
  add_percentiles(store_);
  // Or a misspelt "column" would pass as text.
  sqlite3_db_config(store_.get(), SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
  sqlite3_db_config(store_.get(), SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  sqlite3_limit(store_.get(), SQLITE_LIMIT_ATTACHED, 0);
  sqlite3_set_authorizer(store_.get(), authorize, &fills_);

  const char* rest = sql.c_str();
  statement_ = prepare(rest);
  if (!statement_) throw Error("the query is empty; try \"SELECT * FROM ranges LIMIT 10\"");
  const int count = sqlite3_column_count(statement_.get());
  if (sqlite3_stmt_readonly(statement_.get()) == 0 || count == 0) throw Error("{}", kOnlyReading);
  if (prepare(rest)) throw Error("the query has several statements; give one SELECT");
  for (int at = 0; at < count; ++at)
    columns_.push_back(to_utf8(sqlite3_column_name(statement_.get(), at)));
  row_.resize(columns_.size());
  const std::set<Fill*> fills = fills_;
  for (Fill* fill : fills) fill(store_, trace_, source_.progress);
  if (fills.contains(fill_summary)) source_.faults = trace_.faults;
}

// Null if only spaces and comments are left.
sqlite::Statement Query::prepare(const char*& sql) {
  const char* const whole = sql;
  sqlite3_stmt* statement = nullptr;
  const int status = sqlite3_prepare_v2(store_.get(), whole, -1, &statement, &sql);
  if (status == SQLITE_OK) return sqlite::Statement(statement);
  if (status == SQLITE_AUTH) throw Error("{}", kOnlyReading);
  const std::string message = to_utf8(sqlite3_errmsg(store_.get()));
  throw Error("bad query: {}{}", printable(message), advice_on(message, whole));
}

std::vector<std::string> Query::list(const std::string& sql) {
  sqlite3_stmt* prepared = nullptr;
  sqlite3_prepare_v2(store_.get(), sql.c_str(), -1, &prepared, nullptr);
  const sqlite::Statement statement(prepared);
  std::vector<std::string> names;
  while (statement && sqlite3_step(prepared) == SQLITE_ROW)
    names.emplace_back(reinterpret_cast<const char*>(sqlite3_column_text(prepared, 0)));
  return names;
}

std::string Query::advice_on(const std::string& message, std::string_view sql) {
  const std::vector<std::string> tables = list(
      "SELECT name FROM sqlite_schema UNION ALL "
      "SELECT name FROM sqlite_temp_schema WHERE type != 'index'");
  if (sqlite3_strlike("%select%", std::string(sql).c_str(), 0) != 0)  // such as ".tables"
    return fmt::format("; give one SELECT on the tables {}", fmt::join(tables, ", "));
  if (!missing("table", message).empty())
    return fmt::format("; the tables are {}", fmt::join(tables, ", "));
  if (const std::string name = missing("function", message); !name.empty()) {
    return did_you_mean(name, list("SELECT DISTINCT name FROM pragma_function_list"));
  }
  const std::string name = missing("column", message);
  if (name.empty()) return "";

  std::vector<std::string> candidates;
  std::string listing;
  for (const std::string& table : tables) {
    if (sqlite3_strlike(fmt::format("%{}%", table).c_str(), std::string(sql).c_str(), 0) != 0)
      continue;
    const auto columns = list(fmt::format("SELECT name FROM pragma_table_info('{}')", table));
    candidates.insert(candidates.end(), columns.begin(), columns.end());
    listing += fmt::format("; {} has {}", table, fmt::join(columns, ", "));
  }
  if (std::ranges::count(candidates, name) != 0) return listing;
  if (std::ranges::count(candidates, name + "_ns") != 0) candidates = {name + "_ns"};
  if (candidates.size() == 1) return fmt::format("; did you mean {}?", candidates[0]);
  if (std::string guess = did_you_mean(name, candidates); !guess.empty()) return guess;
  return (sql.find('"' + name + '"') == std::string_view::npos ? ""
                                                               : "; text goes in single quotes") +
         listing;
}

bool Query::next() {
  const int status = sqlite3_step(statement_.get());
  if (status == SQLITE_DONE) {
    trace_.report(source_.faults);
    return false;
  }
  if (status == SQLITE_FULL)
    throw Error("the query has no room to sort in; set SQLITE_TMPDIR to a folder with more");
  if (status != SQLITE_ROW)
    throw Error("the query failed: {}", printable(to_utf8(sqlite3_errmsg(store_.get()))));
  for (size_t at = 0; at < row_.size(); ++at)
    read_cell(statement_.get(), static_cast<int>(at), row_[at]);
  return true;
}

}  // namespace furrow::query
