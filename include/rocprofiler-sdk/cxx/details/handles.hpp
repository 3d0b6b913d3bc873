// The list of types that are one 64-bit `handle`. Part of Furrow; MIT licence.
#pragma once

#include <rocprofiler-sdk/fwd.h>
#include <rocprofiler-sdk/hsa.h>
#include <rocprofiler-sdk/internal_threading.h>

#define FURROW_SDK_EACH_HANDLE(X)    \
  X(rocprofiler_address_t)           \
  X(rocprofiler_agent_id_t)          \
  X(rocprofiler_buffer_id_t)         \
  X(rocprofiler_callback_thread_t)   \
  X(rocprofiler_context_id_t)        \
  X(rocprofiler_counter_id_t)        \
  X(rocprofiler_profile_config_id_t) \
  X(rocprofiler_queue_id_t)          \
  X(hsa_agent_t)                     \
  X(hsa_amd_memory_pool_t)           \
  X(hsa_executable_t)                \
  X(hsa_region_t)                    \
  X(hsa_signal_t)
