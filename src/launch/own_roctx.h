#pragma once

#include <string>
#include <vector>

namespace furrow::launch {

// Whether a program that the command names is linked to a ROCTx that the loader finds. Furrow's is
// then kept out of LD_LIBRARY_PATH, which comes before a program's RUNPATH and the system's
// folders.
bool finds_own_roctx(const std::vector<std::string>& command);

}  // namespace furrow::launch
