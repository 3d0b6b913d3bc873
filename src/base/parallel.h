#pragma once

#include <cstddef>
#include <functional>

namespace furrow {

// How many cores this process may run on.
size_t core_count();

// Calls `work` for each index below `count`, on all cores. What each call returns is then called on
// the same thread, one at a time and in order of index. The first exception ends it all, and is
// thrown again here.
using InTurn = std::function<void()>;
void work_in_order(size_t count, const std::function<InTurn(size_t)>& work);

}  // namespace furrow
