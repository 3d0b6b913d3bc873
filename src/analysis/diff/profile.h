// What a comparison needs to know of one run.
#pragma once

#include <cstdint>
#include <deque>
#include <set>
#include <string>

#include "analysis/diff/calls.h"
#include "trace/trace.h"

namespace furrow::analysis::diff {

// Further names with one stem share an entry, so that memory does not grow with a running number.
inline constexpr size_t kMostNamesOfStem = 200;

// What many names have in common.
struct Kind {
  std::string domain;
  std::string scope;
  bool is_wait = false;
  bool is_member = false;  // all that one thread does in a team

  auto operator<=>(const Kind&) const = default;
};

struct Entry {
  const Kind* kind = nullptr;
  std::string name;
  bool is_pooled = false;  // it stands for all names with this stem
  Calls calls{};
};

struct Profile {
  std::set<Kind> kinds;
  std::deque<Entry> entries;
  uint64_t duration_ns = 0;  // of the part that the filter keeps
  uint64_t self_ns = 0;      // of all ranges
  uint64_t outside_ns = 0;   // for which the busiest thread was in no range
  uint64_t unfinished = 0;
  uint64_t dropped = 0;
  size_t threads = 0;  // that have ranges
  bool is_complete = true;
  trace::Run run;

  Profile() = default;
  // Not to be copied: its entries point to its kinds.
  Profile(Profile&&) = default;
  Profile& operator=(Profile&&) = default;

  [[nodiscard]] bool is_whole() const { return is_complete && dropped == 0; }
};

Profile profile_of(trace::Trace& trace, const trace::Progress& progress = {});

}  // namespace furrow::analysis::diff
