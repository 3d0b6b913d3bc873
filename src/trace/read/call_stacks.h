#pragma once

#include <unordered_map>
#include <vector>

#include "trace/format/place.h"
#include "trace/read/trace.h"

namespace furrow::trace {

// The call stacks of one stream. Opening a trace does not read them.
class CallStacks {
 public:
  struct Frames {
    std::vector<const Place*> places;  // innermost first
    bool is_cut = false;               // the outer ones were in a chunk that is lost
  };

  explicit CallStacks(const Stream& stream);

  [[nodiscard]] Frames frames_of(CallStackId stack) const;

 private:
  std::unordered_map<FrameId, Place> frames_;
  std::unordered_map<CallStackId, std::pair<CallStackId, FrameId>> stacks_;
};

}  // namespace furrow::trace
