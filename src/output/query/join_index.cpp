#include "output/query/join_index.h"

#include <algorithm>

namespace furrow::query {

int64_t JoinIndex::order_of(const Batch& batch, const Row& row) const {
  if (order_ == &Wanted::correlation) return static_cast<int64_t>(batch.event(row).correlation());
  return static_cast<int64_t>(order_ == &Wanted::end ? row.end_ns : row.start_ns);
}

void JoinIndex::keep_rows(Scan scan, const Wanted& now, const Wanted& always) {
  constexpr size_t kMostBytes = 256 << 20;
  const auto batch = std::make_shared<Batch>();
  size_t labels_counted = 0;
  size_t label_bytes = 0;
  while (scan.read_into(*batch)) {
    for (; labels_counted < batch->labels.size(); ++labels_counted)
      label_bytes += sizeof(RowLabel) + batch->labels[labels_counted].label.name.size();
    is_too_large_ =
        label_bytes + std::span(batch->rows).size_bytes() + std::span(batch->words).size_bytes() >
        kMostBytes;
    if (is_too_large_) return;
  }
  order_ = &Wanted::start;
  if (now.start.least == always.start.least && now.end.least != always.end.least &&
      now.end.most != always.end.most)
    order_ = &Wanted::end;
  if (!now.correlation.is_open()) order_ = &Wanted::correlation;
  std::ranges::sort(batch->rows, {}, [&](const Row& row) { return order_of(*batch, row); });
  kept_ = batch;
}

JoinIndex::Found JoinIndex::find(Source& source, Table table,
                                 const std::vector<Condition>& conditions, bool needs_self) {
  constexpr size_t kPlainReadings = 3;
  if (readings_++ == 0) steady_ = conditions;
  const auto has_changed = [&](const Condition& each) {
    return std::ranges::find(conditions, each) == conditions.end();
  };
  if (std::erase_if(steady_, has_changed) != 0) kept_.reset();
  if (readings_ <= kPlainReadings || is_too_large_) return {};

  const Wanted now(table, conditions);
  if (!kept_) {
    const Wanted always(table, steady_);
    keep_rows(Scan(source, always, needs_self), now, always);
    if (!kept_) return {};
  }
  const auto order = [this](const Row& row) { return order_of(*kept_, row); };
  const std::vector<Row>& rows = kept_->rows;
  const auto from = std::ranges::lower_bound(rows, (now.*order_).least, {}, order);
  return {kept_, {from, std::ranges::upper_bound(from, rows.end(), (now.*order_).most, {}, order)}};
}

}  // namespace furrow::query
