// The host's stubs that HIP programs register for their kernels.
#pragma once

#include <rocprofiler-sdk/callback_tracing.h>

#include <optional>
#include <string_view>

namespace furrow::sdk::device {

using HostFunction = rocprofiler_callback_tracing_code_object_host_kernel_symbol_register_data_t;

// Takes the arguments of __hipRegisterFunction.
void note_host_function(void** modules, const void* stub, const char* device_function,
                        const char* device_name, unsigned thread_limit,
                        const rocprofiler_dim3_t* thread_ids, const rocprofiler_dim3_t* block_ids,
                        const rocprofiler_dim3_t* block_dims, const rocprofiler_dim3_t* grid_dims,
                        const int* workgroup_size);

// It has a new id of its own, and lacks those of its kernel and code object.
std::optional<HostFunction> host_function_of(std::string_view kernel);

}  // namespace furrow::sdk::device
