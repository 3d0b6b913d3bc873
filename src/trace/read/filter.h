// The part of a trace that the user wants read.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "trace/format/rank_set.h"

namespace furrow::trace {

struct Thread;

// From `from_ns` up to, and without, `to_ns`.
struct Window {
  static constexpr uint64_t kForever = ~uint64_t{0};

  uint64_t from_ns = 0;
  uint64_t to_ns = kForever;

  [[nodiscard]] bool holds(uint64_t ns) const { return from_ns <= ns && ns < to_ns; }
  [[nodiscard]] uint64_t clamp(uint64_t ns) const { return std::clamp(ns, from_ns, to_ns); }
  [[nodiscard]] uint64_t length() const { return to_ns - from_ns; }
  bool operator==(const Window&) const = default;
};

// Ranges are cut to the window. One that is left out gives its self time to the one around it, as
// if it had not been recorded. An empty list keeps all.
struct Filter {
  Window window;
  std::vector<std::string> threads;  // patterns of a thread's id or name
  std::vector<uint32_t> pids;
  std::vector<std::string> domains;
  std::vector<std::string> included;  // patterns of names
  std::vector<std::string> excluded;
  std::string text;  // as the user would type it
  RankSet ranks{};

  [[nodiscard]] bool keeps(const Thread& thread) const;
  [[nodiscard]] bool keeps(std::string_view domain, std::string_view name) const;
  [[nodiscard]] bool excludes(std::string_view name) const;
  [[nodiscard]] bool chooses_time() const { return window != Window(); }
  [[nodiscard]] bool chooses_threads() const {
    return !threads.empty() || !pids.empty() || !ranks.empty();
  }
  [[nodiscard]] bool chooses_names() const {
    return !domains.empty() || !included.empty() || !excluded.empty();
  }
};

}  // namespace furrow::trace
