// Version 3 of rocpd, the database of ROCm's profilers.
#pragma once

#include <string>

namespace furrow::output::rocpd {

// What tells one recording's tables and rows from another's when several files are read together.
struct Identity {
  std::string guid;
  std::string suffix;  // of each table's name
};

// Each table also gets a view without the suffix.
std::string tables_sql(const Identity& identity);
std::string views_sql();

}  // namespace furrow::output::rocpd
