// Gets between a program and OpenCL's loader.
//
// Interposing the loader works with those that know no layers, such as NVIDIA's, and where there is
// no driver. A loader that is linked into the program has no dynamic symbols, and takes this
// library as a layer.
#pragma once

#include "probe/loaded_objects.h"

namespace furrow::opencl {

void attach(const probe::LoadedObjects& loaded);

}  // namespace furrow::opencl
