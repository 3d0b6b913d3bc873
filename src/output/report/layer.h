// Rows of boxes, which stay within a budget by growing coarser.
//
// A resolution is 0 or a power of two, and cuts time into cells. Ranges that are shorter than a
// cell and start in the same one make one box. So the result is the same however the ranges were
// split among workers, and by whatever steps the resolution was reached.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <vector>

#include "output/report/name_key.h"

namespace furrow::report {

// Priority sampling: the logarithm of a range's length divided by a random number, which is a hash
// of its start. Among many ranges, the chance that one has the highest is its share of their time.
inline int32_t priority_of(uint64_t start_ns, uint64_t ns) {
  // A float's bits are a scaled logarithm, to within a few percent.
  const auto log = [](uint64_t number) {
    return std::bit_cast<int32_t>(static_cast<float>(static_cast<int64_t>(number >> 1 | 1)));
  };
  const uint64_t mixed = start_ns * kGoldenRatio;
  return log(4 * ns) - log((mixed ^ mixed >> 32) * kGoldenRatio);
}

struct Box {
  [[gnu::always_inline]] static Box of(const trace::Event& event, trace::Ending ending) {
    const uint64_t ns = std::max(ending.ns, event.start_ns) - event.start_ns;
    return {.start_ns = event.start_ns,
            .end_ns = event.start_ns + ns,
            .busy_ns = ns,
            .count = 1,
            .name = key_of(*event.label),
            .priority = priority_of(event.start_ns, ns),
            .unfinished = ending.unfinished};
  }

  bool operator==(const Box&) const = default;

  uint64_t start_ns = 0;
  uint64_t end_ns = 0;
  uint64_t busy_ns = 0;
  uint64_t count = 0;
  NameKey name = kNoName;
  int32_t priority = 0;  // an aggregate has the name of its range with the highest
  bool unfinished = false;
};

// In order of time, with no overlap.
using Row = std::vector<Box>;

// Makes `next` a part of `last`, if they belong together.
[[gnu::always_inline]] inline bool absorb(Box& last, const Box& next, uint64_t resolution_ns) {
  if ((last.start_ns ^ next.start_ns) >= resolution_ns) return false;
  if (next.count == 1 && next.busy_ns >= resolution_ns) return false;
  last.end_ns = std::max(last.end_ns, next.end_ns);
  last.busy_ns += next.busy_ns;
  last.count += next.count;
  last.unfinished |= next.unfinished;
  if (next.priority > last.priority) {
    last.priority = next.priority;
    last.name = next.name;
  }
  return true;
}

inline uint64_t coarser(uint64_t resolution_ns) { return std::max<uint64_t>(2 * resolution_ns, 1); }
inline constexpr uint64_t kCoarsestNs = uint64_t{1} << 63;

class Layer {
 public:
  using Rows = std::vector<Row>;

  Layer(size_t budget, uint64_t resolution_ns) : budget_(budget), resolution_ns_(resolution_ns) {}

  Rows& rows_of(size_t thread) { return threads_[thread]; }
  [[nodiscard]] const Rows& rows_of(size_t thread) const;

  // Each row's boxes must come in order.
  void add(Rows& rows, size_t row, const Box& box);

  // Adds what came later.
  void add(const Layer& later);

  // Does nothing if it is that coarse already.
  void coarsen_to(uint64_t resolution_ns);

  [[nodiscard]] const std::map<size_t, Rows>& threads() const { return threads_; }
  [[nodiscard]] uint64_t resolution_ns() const { return resolution_ns_; }
  [[nodiscard]] size_t size() const { return size_; }

 private:
  size_t budget_;
  uint64_t resolution_ns_;
  size_t size_ = 0;
  std::map<size_t, Rows> threads_;
};

}  // namespace furrow::report
