#include "output/report/layer.h"

namespace furrow::report {
namespace {

void coarsen(Row& row, uint64_t resolution_ns) {
  size_t kept = 0;
  for (const Box& box : row) {
    if (kept == 0 || !absorb(row[kept - 1], box, resolution_ns)) row[kept++] = box;
  }
  row.resize(kept);
}

}  // namespace

const Layer::Rows& Layer::rows_of(size_t thread) const {
  static const Rows none;
  const auto found = threads_.find(thread);
  return found == threads_.end() ? none : found->second;
}

void Layer::add(const Layer& later) {
  coarsen_to(later.resolution_ns_);
  for (const auto& [thread, later_rows] : later.threads_) {
    Rows& rows = threads_[thread];
    for (size_t row = 0; row < later_rows.size(); ++row) {
      for (const Box& box : later_rows[row]) add(rows, row, box);
    }
  }
}

void Layer::add(Rows& rows, size_t row, const Box& box) {
  if (row >= rows.size()) rows.resize(row + 1);
  Row& boxes = rows[row];
  if (!boxes.empty() && absorb(boxes.back(), box, resolution_ns_)) return;
  // Only around a lost chunk can a range seem to start before the last one ended.
  const uint64_t start_ns = std::max(box.start_ns, boxes.empty() ? 0 : boxes.back().end_ns);
  Box& added = boxes.emplace_back(box);
  added.start_ns = start_ns;
  added.end_ns = std::max(box.end_ns, start_ns);
  ++size_;
  while (size_ > budget_ && resolution_ns_ < kCoarsestNs) coarsen_to(coarser(resolution_ns_));
}

void Layer::coarsen_to(uint64_t resolution_ns) {
  if (resolution_ns <= resolution_ns_) return;
  resolution_ns_ = resolution_ns;
  size_ = 0;
  for (auto& [thread, rows] : threads_) {
    for (Row& row : rows) {
      coarsen(row, resolution_ns);
      // If each row kept the largest capacity that it ever had, memory would have no bound.
      if (row.size() < row.capacity() / 2) row.shrink_to_fit();
      size_ += row.size();
    }
  }
}

}  // namespace furrow::report
