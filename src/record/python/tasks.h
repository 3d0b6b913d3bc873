#pragma once

#include "record/python/interpreter.h"
#include "record/python/native_frames.h"
#include "trace/format/task.h"

namespace furrow::python {

// Adds the frames that say what a part of a stack is for.
class TaskMarker {
 public:
  explicit TaskMarker(Places& places);

  // `mixed` has the innermost frame first. `is_collecting` is what an interpreter says of itself,
  // where no symbol tells which frames are the collector's.
  void mark(std::span<const NativeFrame> native, bool is_collecting,
            std::vector<MixedFrame>& mixed) const;

 private:
  [[nodiscard]] MixedFrame frame_for(trace::Task task) const {
    return {.python = markers_[static_cast<size_t>(task)]};
  }

  std::array<const trace::Place*, trace::kTaskMarkers.size()> markers_{};
};

}  // namespace furrow::python
