#pragma once

#include "probe/loaded_objects.h"

namespace furrow::preload {

// Leads the functions of other ROCTx libraries to the preloaded ones. A linked call finds those by
// itself, but not a look-up in one library, or a call from one that has RTLD_DEEPBIND.
void stand_in_for_roctx(const probe::LoadedObjects& loaded);

}  // namespace furrow::preload
