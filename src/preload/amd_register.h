// Leads rocprofiler-register to Furrow, unless the process has AMD's own ROCprofiler-SDK.
//
// That takes a variable which `record` must not set for the whole command. Register aborts where it
// cannot load the library that is named, as in a container. AMD's SDK expects the variable to name
// nothing but itself, and some builds abort if not. So it is set in a process as register is
// loaded, and withdrawn before the constructors of AMD's SDK run.
#pragma once

#include "probe/loaded_objects.h"

namespace furrow::preload {

void direct_amd_register(const probe::LoadedObjects& loaded);

}  // namespace furrow::preload
