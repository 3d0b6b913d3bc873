// The HSA runtime's own functions, which no tool sees being called.
#pragma once

#include <string_view>

#include "sdk/device/hsa_abi.h"
#include "sdk/hsa_layout.h"

namespace furrow::sdk::device {

inline constinit hsa::Functions runtime;

// Returns false if the table lacks a function that tracing needs.
bool read_functions(HsaHeading& root);

// Tells the user that Furrow does not record this: in the trace if there is one, or else now.
void admit_gap(std::string_view what);

}  // namespace furrow::sdk::device
