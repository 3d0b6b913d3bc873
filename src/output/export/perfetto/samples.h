#pragma once

#include "output/export/perfetto/sequence.h"
#include "output/export/perfetto/tracks.h"

namespace furrow::output::perfetto {

// Samples on the CPU become call-stack samples, and each thread gets a track of its states.
void write_samples(const trace::Trace& trace, Sequence& sequence, Tracks& tracks);

}  // namespace furrow::output::perfetto
