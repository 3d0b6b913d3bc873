#pragma once

#include "probe/loaded_objects.h"

namespace furrow::openmp {

// A runtime with OMPT finds the recorder by itself. This sees to libgomp, and to what LLVM's
// runtime does not report.
void attach(const probe::LoadedObjects& loaded);

}  // namespace furrow::openmp
