#pragma once

#include <unordered_map>
#include <vector>

#include "trace/format/place.h"
#include "trace/read/trace.h"

namespace furrow::trace {

// The call stacks of one stream. Opening a trace does not read them.
class CallStacks {
 public:
  // Of a stack that is not empty.
  struct Top {
    const Place* place;
    CallStackId callers;  // lower than the stack's own number
  };

  explicit CallStacks(const Stream& stream);

  // A stack whose entry was in a lost chunk is the one frame Place::cut().
  [[nodiscard]] Top top_of(CallStackId stack) const;
  // Innermost first.
  [[nodiscard]] std::vector<const Place*> frames_of(CallStackId stack) const;

 private:
  Place cut_ = Place::cut();
  std::unordered_map<FrameId, Place> frames_;
  std::unordered_map<CallStackId, std::pair<CallStackId, FrameId>> stacks_;
};

}  // namespace furrow::trace
