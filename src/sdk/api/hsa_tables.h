// HSA's tables, from hsa_init to the last hsa_shut_down. The runtime makes them anew each time.
#pragma once

namespace furrow::sdk::api {

// Notes the runtime's `HsaApiTable`. Returns false if it has come another way already.
bool admit_hsa(void* root);

// Starts tracing devices and calls, unless the runtime has shut down since it was admitted.
void trace_hsa(void* root);

// The runtime will call `leave_hsa` itself, as it does for the libraries in HSA_TOOLS_LIB.
void expect_hsa_farewell(void* root);
void leave_hsa();

}  // namespace furrow::sdk::api
