// The rows of one table, in turn or by a key:
//
//   Table kernels(database, "KERNELS");
//   const auto [start, name] = kernels.columns("start", "name");
//   while (kernels.next()) use(start.integer(), name.text());
//
// A table that is missing has no rows, and a column that is missing is null. Only the columns that
// are asked for are read. Damaged pages are passed over.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "import/database/database.h"

namespace furrow::import {

// Its value in the table's present row. Null gives 0, or no text.
class Column {
 public:
  Column(const sqlite::Statement& statement, int index) : statement_(&statement), index_(index) {}

  explicit operator bool() const { return type() != SQLITE_NULL; }
  [[nodiscard]] int64_t integer() const {
    return index_ == 0 ? 0 : sqlite3_column_int64(statement_->get(), index_);
  }
  [[nodiscard]] uint64_t word() const { return static_cast<uint64_t>(integer()); }
  [[nodiscard]] uint32_t small() const { return static_cast<uint32_t>(integer()); }
  [[nodiscard]] double real() const {
    return index_ == 0 ? 0 : sqlite3_column_double(statement_->get(), index_);
  }
  // Nothing unless it is a number.
  [[nodiscard]] std::optional<Time> time() const;
  // These are valid until the next row. Text ends at a NUL, and is cut if it is very long.
  [[nodiscard]] std::string_view bytes() const;
  [[nodiscard]] std::string_view text() const;

 private:
  [[nodiscard]] int type() const {
    return index_ == 0 ? SQLITE_NULL : sqlite3_column_type(statement_->get(), index_);
  }

  const sqlite::Statement* statement_;
  int index_;  // 0 if it is missing
};

class Table {
 public:
  Table(Database& database, const std::string& name);
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;

  // All of these come before the first row.
  Column column(std::string_view name);
  auto columns(const auto&... names) { return std::array{column(names)...}; }
  // `next` then gives only the rows whose column is one of the values, as in "1, 2".
  void keep(std::string_view name, std::string_view values);
  // `next` then gives the rows in order of that number.
  void order_by(std::string_view name);

  // A table is read in one of these three ways.
  bool next();
  // Goes to a row whose column `id` has that value.
  bool find(int64_t id);
  // For an ordered table that is read beside another: goes to the next row whose `key` is `wanted`.
  // What is wanted must not decrease.
  bool next_with(const Column& key, int64_t wanted);

 private:
  [[nodiscard]] bool has(std::string_view name) const;
  void select(std::string_view condition);
  bool next_stored();

  Database& database_;
  std::string name_;
  std::vector<std::string> present_;  // in lower case
  bool is_id_rowid_ = false;
  std::string selected_ = "_rowid_";
  int count_ = 0;
  std::string filter_;
  std::string order_;
  sqlite::Statement statement_;
  bool is_over_ = false;
  bool has_waiting_row_ = false;
  std::optional<int64_t> last_rowid_;
  std::vector<std::pair<int64_t, int64_t>> rowids_;  // by id, if that is not the rowid
};

// A table of texts by id. Only those that are asked for are read, since others may be private.
class Strings {
 public:
  Strings(Database& database, const std::string& table, std::string_view column)
      : table_(database, table), text_(table_.column(column)) {}

  // Empty if there is none. Valid until the next call.
  std::string_view operator[](const Column& id);

 private:
  Table table_;
  Column text_;
  std::unordered_map<int64_t, std::string> recent_;
  size_t recent_bytes_ = 0;
};

// When the row's event began. If it does not say, the recording is told.
std::optional<Time> start_in(const Column& start, Recording& recording);

}  // namespace furrow::import
