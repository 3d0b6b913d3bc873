// Writes rows to a new database as quickly as SQLite takes them.
#pragma once

#include <sqlite3.h>

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace furrow::exporting::rocpd {

struct Closer {
  void operator()(sqlite3* connection) const { sqlite3_close(connection); }
  void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
};
using Statement = std::unique_ptr<sqlite3_stmt, Closer>;

// It keeps no journal: a file that fails is thrown away.
class Store {
 public:
  // Errors speak of `name`.
  Store(const std::filesystem::path& path, std::string name, std::string table_suffix);

  void run(const std::string& sql);
  Statement prepare(const std::string& sql);
  // Returns the first column of the first row, or 0.
  int64_t step(sqlite3_stmt* statement);

  [[nodiscard]] std::string table(std::string_view name) const;

 private:
  void check(int status) const;

  std::string name_;
  std::string table_suffix_;
  std::unique_ptr<sqlite3, Closer> connection_;
};

// Gathers rows, since one statement for many is several times quicker than one for each.
class Inserter {
 public:
  // A further column, which is the same in each row.
  struct Fixed {
    std::string_view column;
    int value;
  };

  Inserter(Store& store, std::string_view table, std::string_view columns,
           std::optional<Fixed> fixed = {});

  template <typename... Values>
  void add(const Values&... values) {
    (put(values), ...);
    if (++rows_ == kRowsAtOnce) flush();
  }

  void flush();

 private:
  static constexpr size_t kRowsAtOnce = 128;

  struct Field {
    int type;
    uint32_t bytes;  // of text
    int64_t word;    // a number's bits, or where text starts
  };

  // Filled in place: a copy would stall on the stores just made.
  void put_field(int type, int64_t word, size_t bytes = 0) {
    Field& field = fields_.emplace_back();
    field.type = type;
    field.bytes = static_cast<uint32_t>(bytes);
    field.word = word;
  }
  void put(std::integral auto number) { put_field(SQLITE_INTEGER, static_cast<int64_t>(number)); }
  void put(double number);
  void put(std::string_view text);
  Statement statement_for(size_t rows);

  Store& store_;
  std::string opening_;
  std::string row_;
  Statement full_;
  size_t rows_ = 0;
  std::vector<Field> fields_;
  std::string text_;
};

}  // namespace furrow::exporting::rocpd
