// Who is late, among the threads of a team or the ranks of a job.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/ledger/loss.h"

namespace furrow::analysis {

// The fewest members who caused most of the waiting, worst first. None if there are no such few.
std::vector<size_t> usual_latecomers(const ByMember& blame, size_t group_size);

// A sentence on them. `noun` is "thread" or "rank".
std::string who_is_late(std::string_view noun, std::vector<size_t> members, const ByMember& blame,
                        size_t group_size);

}  // namespace furrow::analysis
