#pragma once

#include "inprocess/support/loaded_objects.h"

namespace furrow::amd {

// Loads the SDK for a HIP or RCCL that has just been loaded, in case it is too old to ask for one.
// That may start tools, so it comes after every source has attached.
void show_runtimes_to_sdk(const LoadedObjects& loaded);

}  // namespace furrow::amd
