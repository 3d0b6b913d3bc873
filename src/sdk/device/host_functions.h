// The host's stubs that HIP programs register for their kernels.
#pragma once

#include <rocprofiler-sdk/callback_tracing.h>

#include <optional>
#include <string_view>

namespace furrow::sdk::device {

using HostFunction = rocprofiler_callback_tracing_code_object_host_kernel_symbol_register_data_t;

// Takes HIP's compiler table while it holds the runtime's own functions.
void watch_host_functions(void* hip_compiler_table);

// It has a new id of its own, and lacks those of its kernel and code object.
std::optional<HostFunction> host_function_of(std::string_view kernel);

}  // namespace furrow::sdk::device
