#pragma once

#include "probe/loaded_objects.h"

namespace furrow::preload {

// Makes Furrow give CUPTI up when the program asks for it.
void watch_cupti(const probe::LoadedObjects& loaded);

}  // namespace furrow::preload
