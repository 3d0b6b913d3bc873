#pragma once

#include <furrow/reader.h>

#include <span>

#include "trace/read/trace.h"

namespace furrow::reader {

// Shows each sample that the trace's filter keeps to the caller's visitor. Throws Stopped if that
// has had enough.
void visit_samples(const trace::Trace& trace, std::span<const furrow_track> sampled_tracks,
                   furrow_sample_visitor visit, void* user);

}  // namespace furrow::reader
