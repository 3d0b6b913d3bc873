// GCC's libgomp has no OMPT, but LLVM's libomp has most of libgomp's entry points. This points a
// program's calls from the one to the other, if libomp has every one that the program uses.
//
// Preloading libomp would be shorter. It would also split such a program between two runtimes,
// displace the runtime of programs that are not GCC's, and leave every thread on one CPU under
// OMP_PROC_BIND, because libgomp pins the first thread before libomp looks.
#pragma once

#include <cstddef>
#include <span>

#include "probe/loaded_object.h"

namespace furrow::preload {

using probe::LoadedObject;

// `objects` is all that is loaded. The last `fresh` of them have not run any code yet.
void swap_libgomp(std::span<const LoadedObject> objects, size_t fresh);

// Before each library's constructors. Acts only if libomp has yet to see the original CPU mask.
void undo_libgomp_binding();

// libomp's function of this name, if it stands in for the libgomp that holds `original`.
void* libomp_replacement(const char* name, const void* original);

}  // namespace furrow::preload
