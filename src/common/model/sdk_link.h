// What Furrow's libraries look up in one another, beyond the public interface.
#pragma once

#include <rocprofiler-sdk/ompt/omp-tools.h>

#include <cstdint>

namespace furrow {

// A runtime's wait for the tools has to end, since a tool's start may itself be waiting for the
// thread that waits.
inline constexpr int kToolStartTimeoutSeconds = 5;

}  // namespace furrow

#pragma GCC visibility push(default)
extern "C" {

// In Furrow's SDK only. Starts the tools, or waits for the thread that is starting them. Returns
// false if they are not ready even so. A runtime calls this before it takes any lock of its own.
bool rocprofiler_furrow_start_tools();

// In the SDK. A runtime hands over its dispatch tables, as it does to AMD's SDK.
int rocprofiler_set_api_table(const char* name, uint64_t version, uint64_t instance, void** tables,
                              uint64_t table_count);

// In the SDK. The HSA runtime has started, with this `HsaApiTable`, or is shutting down.
void rocprofiler_furrow_hsa_load(void* tables);
void rocprofiler_furrow_hsa_unload();

// In the SDK. HIP or RCCL has been loaded, and the loader is running constructors.
void rocprofiler_furrow_redirect_runtimes();

// In the SDK and the preloaded library. An OpenMP runtime calls the first that it finds.
ompt_start_tool_result_t* ompt_start_tool(unsigned version, const char* vendor);

// In the SDK. The SDK as an OMPT tool if its own tools want OpenMP, or else null.
ompt_start_tool_result_t* rocprofiler_furrow_tool_for_libgomp();

// In the preloaded library, for the SDK when it takes the runtime. Gives the recorder, or null. The
// SDK runs it as a guest, with every callback that it sets and an ompt_data_t of its own.
ompt_start_tool_result_t* furrow_ompt_guest();

// In each library with ROCTx. Its next call looks for tools again.
void roctx_expect_tools();
}
#pragma GCC visibility pop
