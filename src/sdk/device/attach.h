// Traces what devices do, from inside the HSA runtime's table of functions.
#pragma once

namespace furrow::sdk::device {

// Takes an `HsaApiTable` that still holds the runtime's own functions, once the routes are open.
void attach(void* hsa_api_table);

// The runtime is shutting down, but still works.
void detach();

// Reports the work that is done, before a tool is finalised.
void catch_up();

// Does that too, and tells of what is unfinished and still loaded. The program's work goes on.
void before_exit();

}  // namespace furrow::sdk::device
