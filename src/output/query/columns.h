#pragma once

#include <sqlite3.h>

#include <string>
#include <string_view>
#include <vector>

#include "output/query/rows.h"

namespace furrow::query {

// What a column means to the planner.
enum class Key : uint8_t {
  kNone,
  kStart,
  kEnd,
  kPid,
  kTid,
  kRank,
  kCorrelation,
  kName,
  kDomain,
  kSelf
};

struct Column {
  std::string_view name;
  std::string_view type;
  Key key;
  void (*give)(sqlite3_context*, const Batch&, const Row&);
};

std::vector<Column> columns_of(Table table);

}  // namespace furrow::query
