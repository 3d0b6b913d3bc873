#pragma once

#include <string>
#include <vector>

namespace furrow::launch {

// Whether a program that the command names is linked to a ROCTx that the loader cannot find.
// Only then may Furrow's be put in LD_LIBRARY_PATH, which comes before a program's RUNPATH and the
// system's folders, and so would hide a real one.
bool misses_roctx(const std::vector<std::string>& command);

}  // namespace furrow::launch
