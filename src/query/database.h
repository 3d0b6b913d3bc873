// Read-only SQL on a trace.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "trace/trace.h"

struct sqlite3;
struct sqlite3_stmt;

namespace furrow::query {

struct Source;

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
  ~Query();

  // After the last row, the trace has notices of the damage that was met.
  bool next();

  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  [[nodiscard]] const std::vector<Cell>& row() const { return row_; }
  [[nodiscard]] const trace::Trace& trace() const { return trace_; }
  [[nodiscard]] uint64_t chunks_decoded() const;

 private:
  struct Closer {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };
  using Statement = std::unique_ptr<sqlite3_stmt, Closer>;

  void open();
  Statement prepare(const char*& sql);
  std::vector<std::string> list(const std::string& sql);
  std::string advice_on(const std::string& message, std::string_view sql);

  trace::Trace& trace_;
  std::unique_ptr<Source> source_;
  std::unique_ptr<sqlite3, Closer> connection_;
  Statement statement_;
  bool reads_summary_ = false;
  std::vector<std::string> columns_;
  std::vector<Cell> row_;
};

}  // namespace furrow::query
