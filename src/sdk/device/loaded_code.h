// Asks the loader what an executable has put on devices.
#pragma once

#include <rocprofiler-sdk/callback_tracing.h>

#include <string_view>
#include <vector>

#include "sdk/device/hsa_abi.h"

namespace furrow::sdk::device {

using KernelSymbol = rocprofiler_callback_tracing_code_object_kernel_symbol_register_data_t;

struct LoadedCode {
  rocprofiler_callback_tracing_code_object_load_data_t object;
  std::vector<KernelSymbol> kernels;
};

// Returns false if the runtime has no loader that can be asked.
bool find_loader();

// Each has a new id.
std::vector<LoadedCode> code_of(hsa::Handle executable);

// A copy that is never freed, since tools keep the names that they are given.
const char* lasting_text(std::string_view text);

}  // namespace furrow::sdk::device
