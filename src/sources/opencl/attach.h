// Gets between a program and OpenCL's loader.
//
// The loader's dynamic symbols are pointed at the entrances, as for HIP. That works with loaders
// that know no layers, such as NVIDIA's, and where there is no driver. A loader that is linked into
// the program has no such symbols, and takes this library as a layer.
#pragma once

#include <span>

#include "probe/loaded_object.h"

namespace furrow::opencl {

// Call while the dynamic linker is running constructors. The newcomers are the last of `objects`.
void notice_libraries(std::span<const probe::LoadedObject> objects, size_t newcomers);

}  // namespace furrow::opencl
