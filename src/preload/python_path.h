#pragma once

#include "probe/loaded_objects.h"

namespace furrow::preload {

// Lets a recorded Python import Furrow's `roctx` if it has no other. The interpreter is shown a
// longer PYTHONPATH, and the environment stays as it is: scripts often give that variable a value
// only if it has none. bindings/python/roctx_fallback.py does the rest.
void offer_roctx_to_python(const probe::LoadedObjects& loaded);

}  // namespace furrow::preload
