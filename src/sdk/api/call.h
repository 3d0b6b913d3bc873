// What happens between a wrapper and the function that it wraps.
#pragma once

#include "sdk/api/operations.h"

namespace furrow::sdk::api {

// Whether a tool or the recorder wants the operation.
bool is_wanted(Table table, size_t id);

// The function that the operation's wrapper leads to, or null if it has not been in use.
Function wrapped_function(Table table, size_t id);
void lead_wrapper_to(Table table, size_t id, Function next);

// Makes the call, given the address of each argument, and tells tools and the recorder of it.
void trace_call(Table table, size_t id, const void* const* args, void* result);

}  // namespace furrow::sdk::api
