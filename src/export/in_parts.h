// One stream of bytes that a team writes, with each rank's part after those of the lower ranks.
#pragma once

#include <filesystem>

#include "cluster/team.h"
#include "export/output.h"

namespace furrow::exporting {

using WritePart = void (*)(cluster::Team&, trace::Trace&, Output&, const trace::Progress&);

// A team of several needs a plain file that all can reach. It appears whole or not at all.
void write_in_parts(cluster::Team& team, trace::Trace& trace,
                    const std::filesystem::path& destination, WritePart write, bool is_binary,
                    const trace::Progress& progress);

// Where rank 0 has staged something. Throws on a rank that does not find it there.
std::filesystem::path find_staged(cluster::Team& team, const std::optional<Staged>& staged,
                                  const std::filesystem::path& destination);

}  // namespace furrow::exporting
