// Another tool's SQLite database, which is not trusted.
//
// None of its own SQL runs: no view, trigger, virtual table or computed column. Its tables are read
// one by one and never joined by SQLite, so that a missing index cannot make the time quadratic.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "import/recording.h"
#include "sqlite/store.h"

namespace furrow::import {

class Database {
 public:
  using Names = std::set<std::string, std::less<>>;

  // Throws an Error if it is no database. The recording, if any, is told of progress and damage.
  Database(const std::filesystem::path& file, Recording* recording);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  // For Format::recognises: none unless `start` is that of a database.
  static Names tables_in(const std::filesystem::path& file, std::string_view start);

  [[nodiscard]] const Names& tables() const { return tables_; }

 private:
  friend class Table;

  // Null if that fails.
  sqlite::Statement prepare(const std::string& sql);
  // Gives SQLITE_ROW, SQLITE_DONE or the damage, which it notes. Throws an Error for what is no
  // fault of a row's.
  int step(sqlite3_stmt* statement);
  void note_damage() const;
  void list_tables();

  Recording* recording_;
  std::unique_ptr<sqlite3, sqlite::Closer> connection_;
  uint64_t bytes_ = 0;
  uint64_t rounds_left_ = 0;
  uint64_t steps_ = 0;
  Names tables_;
};

}  // namespace furrow::import
