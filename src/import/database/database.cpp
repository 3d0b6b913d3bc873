#include "import/database/database.h"

#include "base/error.h"
#include "import/database/read_only_files.h"
#include "import/limits.h"

namespace furrow::import {
namespace {

namespace fs = std::filesystem;

constexpr int kInstructionsPerRound = 1 << 16;

uint64_t bytes_of(const fs::path& file) {
  std::error_code error;
  const uint64_t bytes = fs::file_size(file, error);
  return error ? 0 : bytes;
}

}  // namespace

Database::Database(const fs::path& file, Recording* recording) : recording_(recording) {
  // A log lies beside the file that a link leads to. A file with no name has neither.
  std::error_code error;
  fs::path path = fs::canonical(file, error);
  if (error) path = fs::absolute(file);
  sqlite3* connection = nullptr;
  const int status = sqlite3_open_v2(path.c_str(), &connection,
                                     SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, read_only_vfs());
  connection_.reset(connection);
  if (status != SQLITE_OK) throw Error("{}", sqlite3_errstr(status));

  for (const int option : {SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_TRIGGER,
                           SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_DQS_DML})
    sqlite3_db_config(connection, option, 0, nullptr);
  // The last only makes SQLite go on with a schema that it cannot read in full.
  for (const int option : {SQLITE_DBCONFIG_DEFENSIVE, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE,
                           SQLITE_DBCONFIG_WRITABLE_SCHEMA})
    sqlite3_db_config(connection, option, 1, nullptr);
  sqlite3_drop_modules(connection, nullptr);
  sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, kMostDatabaseValueBytes);

  // Pages that point to each other can make a small table endless.
  bytes_ = bytes_of(path) + bytes_of(path.native() + "-wal");
  rounds_left_ = 16 + bytes_ * kMostInstructionsPerByte / kInstructionsPerRound;
  sqlite3_progress_handler(
      connection, kInstructionsPerRound,
      [](void* rounds_left) {
        auto& left = *static_cast<uint64_t*>(rounds_left);
        if (left != 0) --left;
        return left == 0 ? 1 : 0;
      },
      &rounds_left_);
  // In that mode the index of a write-ahead log is built in memory.
  sqlite3_exec(connection, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA cell_size_check = ON", nullptr,
               nullptr, nullptr);
  list_tables();

  // A journal that is still in use starts with its magic number.
  const std::string journal = start_of(path.native() + "-journal", 1);
  if (file_facts_of(connection).is_cut || (!journal.empty() && journal[0] != 0)) note_damage();
}

void Database::list_tables() {
  const sqlite::Statement list =
      prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage != 0");
  if (!list) throw Error("its list of tables is damaged");
  while (step(list.get()) == SQLITE_ROW) {
    if (const unsigned char* name = sqlite3_column_text(list.get(), 0))
      tables_.emplace(reinterpret_cast<const char*>(name));
  }
}

Database::Names Database::tables_in(const fs::path& file, std::string_view start) try {
  return start.starts_with("SQLite format 3") ? Database(file, nullptr).tables() : Names{};
} catch (const std::exception&) {
  return {};
}

sqlite::Statement Database::prepare(const std::string& sql) {
  sqlite3_stmt* statement = nullptr;
  sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &statement, nullptr);
  return sqlite::Statement(statement);
}

int Database::step(sqlite3_stmt* statement) {
  constexpr uint64_t kStepsPerReport = 1 << 16;
  if (++steps_ % kStepsPerReport == 0 && recording_ != nullptr) {
    // Some tables are read twice.
    const auto read = static_cast<double>(file_facts_of(connection_.get()).bytes_read);
    recording_->progress(std::min(1.0, read / (1.5 * static_cast<double>(bytes_))));
  }
  const int status = sqlite3_step(statement);
  if (status == SQLITE_ROW || status == SQLITE_DONE) return status;
  if (status == SQLITE_INTERRUPT)
    throw Error("its tables have more rows than could fit in it, so it is damaged");
  if (status != SQLITE_CORRUPT && status != SQLITE_TOOBIG)
    throw Error("{}", sqlite3_errmsg(connection_.get()));
  note_damage();
  return status;
}

void Database::note_damage() const {
  if (recording_ != nullptr) recording_->cut_short();
}

}  // namespace furrow::import
