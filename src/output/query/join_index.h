// SQLite reads the inner table of a join once for each outer row, and builds no index on a virtual
// one. This is that index.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "output/query/scan.h"

namespace furrow::query {

// Watches the scans of one table in a query. After a few, it reads the rows that pass the
// conditions whose values never changed, and keeps them sorted by the time or id that does change.
// Each later scan is a binary search.
class JoinIndex {
 public:
  struct Found {
    std::shared_ptr<const Batch> batch;  // null if the trace must be read
    std::span<const Row> rows;
  };

  Found find(Source& source, Table table, const std::vector<Condition>& conditions,
             bool needs_self);

 private:
  void keep_rows(Scan scan, const Wanted& now, const Wanted& always);
  [[nodiscard]] int64_t order_of(const Batch& batch, const Row& row) const;

  std::vector<Condition> steady_;
  size_t readings_ = 0;
  bool is_too_large_ = false;
  Bounds Wanted::* order_ = &Wanted::start;
  std::shared_ptr<const Batch> kept_;
};

}  // namespace furrow::query
