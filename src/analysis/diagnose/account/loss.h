// The quantities that accounts are made of.
#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

#include "analysis/arithmetic.h"
#include "analysis/diagnose/diagnosis.h"
#include "analysis/range_name.h"
#include "base/lists.h"

namespace furrow::analysis {

// Time, summed over threads, with the largest single piece of it.
struct Loss {
  uint64_t thread_ns = 0;
  uint64_t count = 0;
  uint64_t worst_ns = 0;
  Interval worst;

  void add(uint64_t ns, const Interval& interval) {
    thread_ns += ns;
    ++count;
    if (ns > worst_ns) [[unlikely]] {
      worst_ns = ns;
      worst = interval;
    }
  }
  void merge(const Loss& other);
  void consider(uint64_t ns, const Interval& interval);  // as the largest piece, and adds nothing
  [[nodiscard]] Loss times(uint64_t threads) const {
    return {thread_ns * threads, count, worst_ns * threads, worst};
  }
};

// Nanoseconds for each thread of a team, by its number there, or for each rank of a job.
struct ByMember : std::vector<uint64_t> {
  void add(size_t member, uint64_t ns) {
    if (member >= size()) resize(member + 1);
    (*this)[member] += ns;
  }
  void merge(const ByMember& other);
  [[nodiscard]] uint64_t sum() const { return sum_of(*this); }
  [[nodiscard]] uint64_t max() const { return empty() ? 0 : std::ranges::max(*this); }
};

template <typename Account>
using ByName = std::unordered_map<const RangeName*, Account>;

using NamePair = std::pair<const RangeName*, const RangeName*>;

template <typename Map>
void merge_each(Map& ours, auto& theirs) {
  for (auto& [key, account] : theirs) ours[key].merge(account);
}

inline void add_each(ByName<uint64_t>& ours, const ByName<uint64_t>& theirs) {
  for (const auto& [name, ns] : theirs) ours[name] += ns;
}

}  // namespace furrow::analysis
