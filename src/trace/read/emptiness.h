// Whether a trace, or the part of it that its filter keeps, has anything to show.
#pragma once

#include "trace/read/trace.h"

namespace furrow::trace {

// Whether the trace's filter keeps any event of this reader's streams. It stops at the first, and
// decodes only chunks that have a name which is kept.
bool keeps_any_event(const Trace& trace);

// The same for samples, by the index alone.
bool keeps_any_sample(const Trace& trace);

// Whether some process was sampled for long enough to say where its time went. The few samples of
// a very short run say nothing.
bool has_profile(const Trace& trace);

}  // namespace furrow::trace
