#pragma once

#include "inprocess/support/loaded_objects.h"

namespace furrow::torch {

// From now on, Gloo's groups and collectives are recorded, with the waits for them.
void follow_gloo(const LoadedObject& library, const LoadedObjects& loaded);

}  // namespace furrow::torch
