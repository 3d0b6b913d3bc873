// Records the program's calls as CUPTI announces them, on the threads that make them.
#pragma once

#include "common/discovery/cupti_abi.h"

namespace furrow::cuda {

// Takes CUPTI's one subscription. Nothing is announced yet.
Result subscribe();
Result enable_calls();
void unsubscribe();

}  // namespace furrow::cuda
