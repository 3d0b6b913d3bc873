#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "trace/read/event_chunk.h"
#include "trace/read/share.h"

namespace furrow::trace {

// What a share and the user's filter leave of one chunk, with times in nanoseconds. It points into
// the chunk.
class Excerpt {
 public:
  // Half a span, or an interval, from outside the window or from a thread that is left out.
  struct Aside {
    uint32_t code;
    const uint64_t* words;
    uint64_t ns;
  };

  void take(EventChunk& chunk, const Trace& trace, const Thread& of, const Share& share,
            bool spans_only);

  const Thread* thread = nullptr;
  const Timebase* timebase = nullptr;
  uint64_t first_ns = 0;   // of the whole chunk
  uint64_t last_ns = 0;    // of its last event before the window's end, even a hidden one
  bool has_nested = true;  // false if `aside` is all that there is
  std::span<const Label> labels;
  std::vector<Range> carried;  // open at times[0], outermost first
  std::span<const uint32_t> codes;
  std::vector<uint64_t> times;  // one before the events, and then one for each
  const uint64_t* words = nullptr;
  std::vector<Aside> aside;

 private:
  class EventFilter;

  std::vector<uint32_t> kept_codes_;
  std::vector<uint64_t> kept_words_;
};

}  // namespace furrow::trace
