#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace furrow::symbols {

// Ranges of addresses, each with a number. They may overlap.
class RangeMap {
 public:
  struct Range {
    uint64_t begin;
    uint32_t bytes;
    uint32_t number;
  };

  void add(uint64_t begin, uint64_t bytes, size_t number) {
    ranges_.push_back({begin, static_cast<uint32_t>(std::min<uint64_t>(bytes, UINT32_MAX)),
                       static_cast<uint32_t>(number)});
  }
  // After the last `add`.
  void sort() {
    std::sort(ranges_.begin(), ranges_.end(),
              [](const Range& one, const Range& other) { return one.begin < other.begin; });
  }

  // Of those that hold the address, the one that begins last; or null.
  [[nodiscard]] const Range* holding(uint64_t address) const {
    constexpr int kMostNested = 256;  // ranges inside the one that is looked for
    auto range = std::ranges::upper_bound(ranges_, address, {}, &Range::begin);
    for (int tries = 0; range != ranges_.begin() && tries < kMostNested; ++tries) {
      --range;
      if (address - range->begin < range->bytes) return &*range;
    }
    return nullptr;
  }
  [[nodiscard]] std::span<const Range> beginning_at(uint64_t address) const {
    return std::ranges::equal_range(ranges_, address, {}, &Range::begin);
  }
  [[nodiscard]] std::span<const Range> all() const { return ranges_; }

 private:
  std::vector<Range> ranges_;
};

}  // namespace furrow::symbols
