#include "import/rocpd/rocpd.h"

#include "import/rocpd/catalog.h"

namespace furrow::import {
namespace {

// What the names of each recording's tables end in.
std::set<std::string> suffixes_in(const Database::Names& tables) {
  std::set<std::string> suffixes;
  for (const std::string& table : tables) {
    for (const std::string_view start :
         {"rocpd_info_process", "rocpd_region", "rocpd_kernel_dispatch", "rocpd_memory_copy"}) {
      if (table.starts_with(start)) suffixes.insert(table.substr(start.size()));
    }
  }
  return suffixes;
}

bool recognises_rocpd(const std::filesystem::path& file, std::string_view start) {
  return !suffixes_in(Database::tables_in(file, start)).empty();
}

void read_rocpd(const std::filesystem::path& file, Recording& recording) {
  Database database(file, &recording);
  for (const std::string& suffix : suffixes_in(database.tables())) {
    rocpd::Catalog catalog(database, suffix, recording);
    if (database.tables().contains(catalog.own_table("label"))) {
      read_own_events(catalog);
    } else {
      read_amd_events(catalog);
    }
  }
}

}  // namespace

const Format kRocpd = {"rocpd", recognises_rocpd, read_rocpd};

}  // namespace furrow::import
