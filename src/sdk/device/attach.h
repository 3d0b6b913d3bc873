// Traces what devices do, from inside the HSA runtime's table of functions.
#pragma once

#include "sdk/hsa_layout.h"
#include "sdk/registration.h"

namespace furrow::sdk::device {

// Takes an `HsaApiTable` that still holds the runtime's own functions, once the routes are open.
void attach(HsaHeading& root);

// The runtime is shutting down, but still works.
void detach();

// Reports the work that is done, and warns of the rest. The program's work goes on.
void before_early_end(const Tool& tool);

// The same for all tools, which are also told that the code objects are unloaded.
void before_exit();

}  // namespace furrow::sdk::device
