// SQLite's way to the files of a database that is not ours.
//
// Its own refuses a path such as /proc/self/fd/3, leaves files beside a database that has a
// write-ahead log, and reads nothing of one that is cut short. This one cannot write or lock.
#pragma once

#include <sqlite3.h>

#include <cstdint>

namespace furrow::import {

// The name to give sqlite3_open_v2.
const char* read_only_vfs();

// Of the database itself, without its log.
struct FileFacts {
  uint64_t bytes_read = 0;
  bool is_cut = false;  // it is shorter than its header says
};
const FileFacts& file_facts_of(sqlite3* connection);

}  // namespace furrow::import
