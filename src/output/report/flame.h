// Time by path of names, summed over threads, and where each name took longest.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "analysis/summary/summary.h"
#include "output/report/name_key.h"
#include "trace/read/pass.h"

namespace furrow::report {

inline constexpr size_t kMostFlameDepth = 128;

// Siblings that are too light to keep make one frame, of kNoName.
struct Frame {
  size_t depth = 0;
  NameKey name = kNoName;
  uint64_t count = 0;
  uint64_t total_ns = 0;

  bool operator==(const Frame&) const = default;
};

struct Instance {
  const trace::Thread* thread = nullptr;
  uint64_t start_ns = 0;
  uint64_t duration_ns = 0;
};

struct Flame {
  std::vector<Frame> frames;  // in pre-order, with siblings by total time
  // Among very many names, those with only short ranges are missing or have a lesser instance.
  std::unordered_map<NameKey, Instance> longest;
};

trace::Pass flame_pass(size_t most_frames, Flame& result);

// Start/stop ranges are outermost frames, and may overlap. This cuts each to its name's total, in
// which they count once.
void count_overlaps_once(Flame& flame, const analysis::Summary& summary);

}  // namespace furrow::report
