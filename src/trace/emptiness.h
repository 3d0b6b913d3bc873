#pragma once

#include "trace/trace.h"

namespace furrow::trace {

// Whether the trace's filter keeps any event of this reader's streams. It stops at the first, and
// decodes only chunks that have a name which is kept.
bool keeps_any_event(const Trace& trace);

}  // namespace furrow::trace
