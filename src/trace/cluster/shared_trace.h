// A trace whose streams are divided among a group. Each call is a step that all ranks take.
#pragma once

#include <filesystem>
#include <memory>

#include "trace/cluster/rank_group.h"
#include "trace/read/trace.h"

namespace furrow::cluster {

// Each rank opens a run of the streams, with about as many bytes as the others', and lower ranks
// have earlier runs; one may be empty. All get the trace that one process would, with every stream,
// process, thread and notice at the same index. But passes and replays see only the streams whose
// `reader` is this rank, and the chunks of any other thread are joined.
std::unique_ptr<trace::Trace> open_trace(RankGroup& group, const std::filesystem::path& folder);

// Call after reading events, or in a pass's `finish`: gives every rank the notices of all the
// damage that any has found.
void pool_faults(RankGroup& group, trace::Trace& trace);

}  // namespace furrow::cluster
