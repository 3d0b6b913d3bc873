// Small calculations on times that several analyses need.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/lists.h"
#include "trace/read/filter.h"

namespace furrow::analysis {

inline double real(uint64_t number) { return static_cast<double>(number); }
inline double ratio(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : real(part) / real(whole);
}
// NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative, and lround is a call
inline uint64_t rounded(double ns) { return static_cast<uint64_t>(static_cast<int64_t>(ns + 0.5)); }
inline uint64_t saturating_sub(uint64_t from, uint64_t part) { return from - std::min(from, part); }

// The first entry of a map that has the largest value. The map must not be empty.
const auto& largest_entry(const auto& map) {
  return *std::ranges::max_element(map, {}, [](const auto& entry) { return entry.second; });
}

uint64_t sum_of_values(const auto& map) {
  return sum_of(map, [](const auto& entry) { return entry.second; });
}

// Sorts the windows and joins those that overlap. Returns the time that they cover.
inline uint64_t join_overlapping(std::vector<trace::Window>& windows) {
  std::ranges::sort(windows, {}, &trace::Window::from_ns);
  size_t joined = 0;
  uint64_t ns = 0;
  for (const trace::Window window : windows) {
    if (joined == 0 || window.from_ns > windows[joined - 1].to_ns)
      windows[joined++] = {window.from_ns, window.from_ns};
    uint64_t& reached_ns = windows[joined - 1].to_ns;
    ns += saturating_sub(window.to_ns, reached_ns);
    reached_ns = std::max(reached_ns, window.to_ns);
  }
  windows.resize(joined);
  return ns;
}

inline uint64_t union_of(std::vector<trace::Window> windows) { return join_overlapping(windows); }

}  // namespace furrow::analysis
