// The SDK's own structures as JSON, by the public `save` functions that upstream's files use too.
#pragma once

#include <rocprofiler-sdk/agent.h>
#include <rocprofiler-sdk/callback_tracing.h>

#include <nlohmann/json.hpp>

namespace furrow::rocprofv3 {

using Json = nlohmann::ordered_json;

Json json_of(const rocprofiler_agent_t& agent);
Json json_of(const rocprofiler_callback_tracing_code_object_load_data_t& object);
Json json_of(const rocprofiler_callback_tracing_code_object_kernel_symbol_register_data_t& kernel);
Json json_of(
    const rocprofiler_callback_tracing_code_object_host_kernel_symbol_register_data_t& function);

// Each kind with its operations.
Json callback_names();
Json buffer_names();

}  // namespace furrow::rocprofv3
