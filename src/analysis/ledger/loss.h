// The amounts that ledgers are kept in.
#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

#include "analysis/diagnosis.h"
#include "analysis/ledger/places.h"

namespace furrow::analysis {

inline double real(uint64_t number) { return static_cast<double>(number); }
inline double ratio(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : real(part) / real(whole);
}
// NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative, and lround is a call
inline uint64_t rounded(double ns) { return static_cast<uint64_t>(static_cast<int64_t>(ns + 0.5)); }

// Time, summed over threads, with the largest single piece of it.
struct Loss {
  uint64_t thread_ns = 0;
  uint64_t count = 0;
  uint64_t worst_ns = 0;
  Moment worst;

  void add(uint64_t ns, const Moment& moment) {
    thread_ns += ns;
    ++count;
    if (ns > worst_ns) [[unlikely]] {
      worst_ns = ns;
      worst = moment;
    }
  }
  void merge(const Loss& other);
  void consider(uint64_t ns, const Moment& moment);  // as the worst
  [[nodiscard]] Loss times(uint64_t threads) const {
    return {thread_ns * threads, count, worst_ns * threads, worst};
  }
};

// Nanoseconds for each number that a thread has in its team, or for each rank.
struct ByMember : std::vector<uint64_t> {
  void add(size_t member, uint64_t ns) {
    if (member >= size()) resize(member + 1);
    (*this)[member] += ns;
  }
  void merge(const ByMember& other);
  [[nodiscard]] uint64_t sum() const;
  [[nodiscard]] uint64_t max() const { return empty() ? 0 : std::ranges::max(*this); }
};

template <typename Account>
using ByPlace = std::unordered_map<const Place*, Account>;

using PlacePair = std::pair<const Place*, const Place*>;

template <typename Map>
void merge_each(Map& ours, auto& theirs) {
  for (auto& [key, account] : theirs) ours[key].merge(account);
}

}  // namespace furrow::analysis
