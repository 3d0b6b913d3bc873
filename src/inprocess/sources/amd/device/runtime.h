// The HSA runtime's own functions, which no tool sees being called.
#pragma once

#include <string_view>

#include "inprocess/sources/amd/device/hsa_abi.h"
#include "inprocess/sources/amd/hsa_layout.h"

namespace furrow::amd {

inline constinit hsa::Functions runtime;
inline constinit hsa::Loader loader{};

// Returns false if the table lacks a function that tracing needs.
bool read_functions(HsaTableHeader& root);

// Tells the user that Furrow does not record this: in the trace if there is one, or else now.
void report_unrecorded(std::string_view what);
// The same, unless this has been told already.
void report_unrecorded_once(std::string_view what);

}  // namespace furrow::amd
