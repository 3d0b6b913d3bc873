// One stream of bytes that several ranks write, with each rank's part after those of the lower
// ranks.
#pragma once

#include <filesystem>

#include "output/output.h"
#include "trace/cluster/rank_group.h"

namespace furrow::output {

using WritePart = void (*)(cluster::RankGroup&, trace::Trace&, Output&, const trace::Progress&);

// Several ranks need a plain file that all can reach. It appears whole or not at all.
void write_in_parts(cluster::RankGroup& writers, trace::Trace& trace,
                    const std::filesystem::path& destination, WritePart write, bool is_binary,
                    const trace::Progress& progress);

// Where rank 0 has staged something. Throws on a rank that does not find it there.
std::filesystem::path find_staged(cluster::RankGroup& writers, const std::optional<Staged>& staged,
                                  const std::filesystem::path& destination);

}  // namespace furrow::output
