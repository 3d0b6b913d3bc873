// Every reading command takes a trace, or another tool's file or folder.
#pragma once

#include <filesystem>
#include <memory>

#include "trace/cluster/rank_group.h"
#include "trace/read/trace.h"

namespace furrow::cli {

// Another tool's files are imported into temporary ones, which last as long as the process.
std::unique_ptr<trace::Trace> open_trace(const std::filesystem::path& path);
// For all the group's ranks, of which each then reads its own share.
std::unique_ptr<trace::Trace> open_shared_trace(cluster::RankGroup& group,
                                                const std::filesystem::path& path);

}  // namespace furrow::cli
