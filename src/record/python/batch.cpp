#include "record/python/batch.h"

#include <algorithm>

namespace furrow::python {
namespace {

// The kernel takes as long to find a page as to copy about this much.
constexpr uint64_t kNear = 2048;
constexpr uint64_t kPage = 4096;

bool covers(Extent outer, Extent inner) {
  return outer.holds(inner.start) && inner.end() <= outer.end();
}

void join_neighbours(std::vector<Extent>& extents) {
  std::ranges::sort(extents, {}, &Extent::start);
  size_t count = 0;
  for (const Extent each : extents) {
    if (Extent* last = count > 0 ? &extents[count - 1] : nullptr;
        last && each.start <= last->end() + kNear)
      last->size = std::max(last->end(), each.end()) - last->start;
    else
      extents[count++] = each;
  }
  extents.resize(count);
}

}  // namespace

void Batch::fetch(std::vector<Extent>& extents) {
  join_neighbours(extents);
  size_t total = 0;
  for (const Extent each : extents) total += each.size;
  if (copy_.size() < total) copy_.resize(total);

  pieces_.clear();
  for (char* next = copy_.data(); const Extent each : extents) {
    pieces_.push_back({each.start, {next, each.size}});
    next += each.size;
  }
  memory_.read_all(pieces_);
  latest_ = {};
}

std::string_view Batch::bytes(Extent extent) {
  if (!covers(latest_, extent)) {
    const auto after =
        std::ranges::upper_bound(pieces_, extent.start, {}, &unwind::Memory::Piece::address);
    if (after != pieces_.begin()) {
      const auto& [address, buffer] = after[-1];
      if (covers({address, buffer.size()}, extent))
        return {&buffer[extent.start - address], extent.size};
    }
    // A frame's callers are mostly just below it.
    const uint64_t start = extent.start / kPage * kPage;
    latest_copy_.resize(extent.end() - start);
    latest_ = {start, memory_.read(start, latest_copy_)};
    if (!covers(latest_, extent)) return {};
  }
  return {&latest_copy_[extent.start - latest_.start], extent.size};
}

}  // namespace furrow::python
