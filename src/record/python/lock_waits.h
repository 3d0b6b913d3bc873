#pragma once

#include "record/python/native_frames.h"
#include "record/python/walker.h"

namespace furrow::python {

// Whether a blocked thread waits for the GIL or to acquire a lock. The frames are outermost first,
// and `python` is null if it has no Python frames.
bool awaits_lock(std::span<const NativeFrame> frames, const PythonStack* python);

}  // namespace furrow::python
