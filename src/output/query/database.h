// Read-only SQL on a trace.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "output/query/tables.h"

namespace furrow::query {

struct Cell {
  enum class Type : uint8_t { kNull, kNumber, kText };  // infinities and blobs are text

  Type type = Type::kNull;
  std::string text;  // valid UTF-8

  auto operator<=>(const Cell&) const = default;
};

// One SELECT. Rows are made as they are asked for.
class Query {
 public:
  // Throws an Error, as `next` does, that says what is wrong with the SQL.
  Query(trace::Trace& trace, const std::string& sql, trace::Progress progress = {});
  Query(Query&&) = delete;  // SQLite points to its members

  // After the last row, the trace has notices of the damage that was met.
  bool next();

  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  [[nodiscard]] const std::vector<Cell>& row() const { return row_; }
  [[nodiscard]] const trace::Trace& trace() const { return trace_; }
  [[nodiscard]] uint64_t chunks_decoded() const { return source_.chunks_decoded; }

 private:
  sqlite::Statement prepare(const char*& sql);
  std::vector<std::string> list(const std::string& sql);
  std::string advice_on(const std::string& message, std::string_view sql);

  trace::Trace& trace_;
  Source source_;
  sqlite::Store store_{"", "the query failed"};
  sqlite::Statement statement_;
  std::set<Fill*> fills_;  // of the late tables that the statement reads
  std::vector<std::string> columns_;
  std::vector<Cell> row_;
};

}  // namespace furrow::query
