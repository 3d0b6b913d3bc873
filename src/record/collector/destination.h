#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>

#include "record/collector/journal.h"
#include "record/symbols/symbolizer.h"
#include "trace/write/builder.h"

namespace furrow::collector {

// What all rings of a recording share.
struct Destination {
  trace::StreamWriter& stream;
  Journal* journal = nullptr;
  symbols::Symbolizer symbolizer{};
  trace::Builder builder{stream};
  // Names that other threads gave, by process and tid, until their own thread takes them.
  std::map<std::pair<uint32_t, uint32_t>, std::string> given_names{};
  // The clock at the start and lately, which place the times that devices give.
  trace::ClockPoint first_point{0, 0};
  trace::ClockPoint latest_point{1, 1};
  // Recording is paused from outside, or the trace is full.
  bool is_held = false;
  uint64_t held_events = 0;  // not yet reported

  void serialize(auto& archive) {
    archive(given_names, first_point, latest_point, is_held, held_events);
  }

  [[nodiscard]] Ticks ticks_at(uint64_t ns) const {
    const double rate = static_cast<double>(latest_point.ticks - first_point.ticks) /
                        static_cast<double>(latest_point.ns - first_point.ns);
    constexpr double kFarthest = 1e18;
    const double ticks = static_cast<double>(static_cast<int64_t>(ns - latest_point.ns)) * rate;
    const double least = -static_cast<double>(latest_point.ticks - first_point.ticks);
    return latest_point.ticks +
           static_cast<Ticks>(static_cast<int64_t>(std::clamp(ticks, least, kFarthest)));
  }
};

}  // namespace furrow::collector
