#include "sqlite/store.h"

#include <algorithm>
#include <bit>

#include "base/error.h"

namespace furrow::sqlite {

Store::Store(const std::filesystem::path& path, std::string failure, std::string table_format)
    : failure_(std::move(failure)), table_format_(std::move(table_format)) {
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);  // or each allocation takes a lock
  sqlite3* connection = nullptr;
  // A relative path could pass for a URI. No one else knows the file, so it needs no locks, which
  // some shared file systems lack.
  const int status = sqlite3_open_v2(path.empty() ? ":memory:" : absolute(path).c_str(),
                                     &connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                                     path.empty() ? nullptr : "unix-none");
  connection_.reset(connection);
  check(status);
}

void Store::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
  const int cause = status == SQLITE_FULL ? ENOSPC : sqlite3_system_errno(connection_.get());
  throw Error("{}: {}", failure_, cause != 0 ? reason(cause) : sqlite3_errmsg(connection_.get()));
}

void Store::run(const std::string& sql) {
  check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

Statement Store::prepare(const std::string& sql) {
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &statement, nullptr));
  return Statement(statement);
}

int64_t Store::step(sqlite3_stmt* statement) {
  const int status = sqlite3_step(statement);
  check(status);
  const int64_t first = status == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
  check(sqlite3_reset(statement));
  return first;
}

std::string Store::table(std::string_view name) const {
  return fmt::format(fmt::runtime(table_format_), name);
}

// With OR FAIL, SQLite keeps no journal of the statement.
Inserter::Inserter(Store& store, std::string_view table, std::string_view columns,
                   std::optional<Fixed> fixed)
    : store_(store),
      opening_(fmt::format("INSERT OR FAIL INTO {} ({}", store.table(table), columns)),
      row_("?") {
  for (auto more = std::ranges::count(columns, ','); more > 0; --more) row_ += ",?";
  if (fixed) {
    opening_ += fmt::format(", {}", fixed->column);
    row_ += fmt::format(",{}", fixed->value);
  }
  opening_ += ") VALUES ";
}

void Inserter::put(double number) { put_field(SQLITE_FLOAT, std::bit_cast<int64_t>(number)); }

void Inserter::put(std::string_view text) {
  put_field(SQLITE_TEXT, std::ssize(text_), text.size());
  text_ += text;
}

Statement Inserter::statement_for(size_t rows) {
  std::string sql = opening_;
  for (size_t row = 0; row < rows; ++row) sql.append(row == 0 ? "(" : ",(").append(row_) += ')';
  return store_.prepare(sql);
}

void Inserter::flush() {
  if (rows_ == 0) return;
  Statement partial;
  Statement& statement = rows_ == kRowsAtOnce ? full_ : partial;
  if (!statement) statement = statement_for(rows_);
  int at = 0;
  for (const auto& [type, bytes, word] : fields_) {
    if (type == SQLITE_INTEGER) {
      sqlite3_bind_int64(statement.get(), ++at, word);
    } else if (type == SQLITE_FLOAT) {
      sqlite3_bind_double(statement.get(), ++at, std::bit_cast<double>(word));
    } else if (type == SQLITE_NULL) {
      sqlite3_bind_null(statement.get(), ++at);
    } else {
      sqlite3_bind_text(statement.get(), ++at, text_.data() + word, static_cast<int>(bytes),
                        SQLITE_STATIC);
    }
  }
  store_.step(statement.get());
  rows_ = 0;
  fields_.clear();
  text_.clear();
}

}  // namespace furrow::sqlite
