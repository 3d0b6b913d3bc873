#pragma once

#include "record/python/native_frames.h"
#include "trace/format/place.h"

namespace furrow::python {

// Whether a blocked thread waits for the GIL or to acquire a lock. The frames are outermost first,
// and `caller` is the innermost Python frame's, if there is one.
bool awaits_lock(std::span<const NativeFrame> frames, const trace::Place* caller);

}  // namespace furrow::python
