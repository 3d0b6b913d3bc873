// A new SQLite database, and rows written to it as quickly as it takes them.
#pragma once

#include <sqlite3.h>

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace furrow::sqlite {

struct Closer {
  void operator()(sqlite3* connection) const { sqlite3_close(connection); }
  void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
};
using Statement = std::unique_ptr<sqlite3_stmt, Closer>;

class Store {
 public:
  // With an empty path it is in memory. Every call that fails throws an Error that starts with
  // `failure`. `table_format` makes a table's full name of its short one.
  Store(const std::filesystem::path& path, std::string failure, std::string table_format = "{}");

  [[nodiscard]] sqlite3* get() const { return connection_.get(); }
  void check(int status) const;

  void run(const std::string& sql);
  Statement prepare(const std::string& sql);
  // Returns the first column of the first row, or 0.
  int64_t step(sqlite3_stmt* statement);

  [[nodiscard]] std::string table(std::string_view name) const;

 private:
  std::string failure_;
  std::string table_format_;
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
  template <typename Value>
  void put(const std::optional<Value>& value) {
    value ? put(*value) : put_field(SQLITE_NULL, 0);
  }
  void put(std::span<const uint64_t> numbers) {
    for (const uint64_t number : numbers) put(number);
  }
  Statement statement_for(size_t rows);

  Store& store_;
  std::string opening_;
  std::string row_;
  Statement full_;
  size_t rows_ = 0;
  std::vector<Field> fields_;
  std::string text_;
};

}  // namespace furrow::sqlite
