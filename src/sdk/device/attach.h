// Traces what devices do, from inside the HSA runtime's table of functions.
#pragma once

namespace furrow::sdk::device {

// Takes an `HsaApiTable` that still holds the runtime's own functions, once the routes are open.
void attach(void* hsa_api_table);

// The runtime is shutting down, but still works.
void detach();

}  // namespace furrow::sdk::device
