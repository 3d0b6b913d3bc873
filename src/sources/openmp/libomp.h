#pragma once

#include "probe/loaded_objects.h"

namespace furrow::openmp {

// Takes the few calls to LLVM's runtime that its OMPT gets wrong.
void interpose_libomp(const probe::LoadedObject& runtime, const probe::LoadedObjects& loaded);

// The return address of the calling thread's innermost task loop, or null. libomp gives an address
// of its own for it.
const void* site_of_taskloop();

}  // namespace furrow::openmp
