#include "import/database/read_only_files.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <climits>
#include <filesystem>

#include "base/file.h"

namespace furrow::import {
namespace {

struct OpenFile : sqlite3_file {
  File file;  // not open for a log that is absent
  uint64_t whole_bytes = 0;
  uint64_t claimed_bytes = 0;
  FileFacts facts;
};

OpenFile& opened(sqlite3_file* file) { return *static_cast<OpenFile*>(file); }

// A page that is cut or missing reads as zeros, which SQLite finds corrupt when it gets there.
void measure_database(OpenFile& database) {
  constexpr uint64_t kLargestPage = 1 << 16;  // which the header gives as 1
  std::array<char, 100> header{};
  if (database.file.read_at(0, header) != header.size()) return;
  const auto number_at = [&](size_t at, size_t bytes) {
    uint64_t number = 0;
    for (const char byte : std::span(header).subspan(at, bytes))
      number = number << 8 | static_cast<uint8_t>(byte);
    return number;
  };
  const uint64_t page_bytes = number_at(16, 2) <= 1 ? kLargestPage : number_at(16, 2);
  const bool has_valid_count = number_at(24, 4) == number_at(92, 4);
  const uint64_t claimed = has_valid_count ? number_at(28, 4) * page_bytes : 0;
  database.facts.is_cut = claimed > database.whole_bytes;
  database.claimed_bytes = std::max(claimed, database.whole_bytes);
  database.whole_bytes -= database.whole_bytes % page_bytes;
}

int read_bytes(sqlite3_file* file, void* buffer, int count, sqlite3_int64 offset) {
  OpenFile& from = opened(file);
  const std::span wanted(static_cast<char*>(buffer), static_cast<size_t>(count));
  const auto at = static_cast<uint64_t>(offset);
  const size_t got = at < from.whole_bytes ? from.file.read_at(at, wanted) : 0;
  from.facts.bytes_read += got;
  std::ranges::fill(wanted.subspan(got), 0);
  return got == wanted.size() ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

constexpr sqlite3_io_methods kMethods = [] {
  sqlite3_io_methods methods{};
  methods.iVersion = 1;
  methods.xClose = [](sqlite3_file* file) {
    opened(file).~OpenFile();
    return SQLITE_OK;
  };
  methods.xRead = read_bytes;
  methods.xFileSize = [](sqlite3_file* file, sqlite3_int64* bytes) {
    *bytes = static_cast<sqlite3_int64>(opened(file).claimed_bytes);
    return SQLITE_OK;
  };
  methods.xWrite = [](sqlite3_file*, const void*, int, sqlite3_int64) { return SQLITE_READONLY; };
  methods.xTruncate = [](sqlite3_file*, sqlite3_int64) { return SQLITE_READONLY; };
  methods.xSync = methods.xLock = methods.xUnlock = [](sqlite3_file*, int) { return SQLITE_OK; };
  methods.xCheckReservedLock = [](sqlite3_file*, int* is_locked) {
    *is_locked = 0;
    return SQLITE_OK;
  };
  methods.xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; };
  methods.xSectorSize = methods.xDeviceCharacteristics = [](sqlite3_file*) { return 0; };
  return methods;
}();

sqlite3_vfs* usual_vfs() { return sqlite3_vfs_find("unix"); }

bool is_regular(const char* name) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(name, ignored);
}

int open_file(sqlite3_vfs* /*vfs*/, const char* name, sqlite3_file* file, int flags, int* granted) {
  if (name == nullptr)
    return usual_vfs()->xOpen(usual_vfs(), name, file, flags, granted);  // to sort
  OpenFile& fresh = *new (file) OpenFile{};
  fresh.pMethods = &kMethods;
  if (granted != nullptr) *granted = SQLITE_OPEN_READONLY;
  if (is_regular(name)) fresh.file = File::open(name, O_RDONLY);
  if (!fresh.file) return (flags & SQLITE_OPEN_WAL) != 0 ? SQLITE_OK : SQLITE_CANTOPEN;
  fresh.whole_bytes = fresh.claimed_bytes = fresh.file.size();
  if ((flags & SQLITE_OPEN_MAIN_DB) != 0) measure_database(fresh);
  return SQLITE_OK;
}

}  // namespace

const char* read_only_vfs() {
  static sqlite3_vfs vfs;
  [[maybe_unused]] static const int status = [] {
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);  // or each allocation takes a lock
    vfs = *usual_vfs();
    vfs.zName = "furrow-read-only";
    vfs.szOsFile = std::max<int>(vfs.szOsFile, sizeof(OpenFile));
    vfs.mxPathname = PATH_MAX;
    vfs.xOpen = open_file;
    vfs.xDelete = [](sqlite3_vfs*, const char*, int) { return SQLITE_OK; };
    // A rollback journal is passed over, since to play it is to write.
    vfs.xAccess = [](sqlite3_vfs*, const char* name, int, int* exists) {
      *exists = std::string_view(name).ends_with("-wal") && !start_of(name, 1).empty() ? 1 : 0;
      return SQLITE_OK;
    };
    vfs.xFullPathname = [](sqlite3_vfs*, const char* name, int room, char* full) {
      sqlite3_snprintf(room, full, "%s", name);
      return SQLITE_OK;
    };
    return sqlite3_vfs_register(&vfs, 0);
  }();
  return vfs.zName;
}

const FileFacts& file_facts_of(sqlite3* connection) {
  sqlite3_file* file = nullptr;
  sqlite3_file_control(connection, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
  return opened(file).facts;
}

}  // namespace furrow::import
