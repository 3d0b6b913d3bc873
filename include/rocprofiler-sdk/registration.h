/* How a tool is found, started and stopped. Part of Furrow; MIT licence. */
#ifndef FURROW_SDK_REGISTRATION_H
#define FURROW_SDK_REGISTRATION_H

#include <rocprofiler-sdk/fwd.h>

ROCPROFILER_EXTERN_C_INIT

typedef struct rocprofiler_client_id_t {
  const char* name; /* for the tool to set; messages use it */
  const uint32_t handle;
} rocprofiler_client_id_t;

/* Finalises the tool now, and not at exit. Later calls do nothing. */
typedef void (*rocprofiler_client_finalize_t)(rocprofiler_client_id_t);

/*
 * The one place where contexts and buffers can be made and configured. Any result but 0 is a
 * failure: the tool then gets no events.
 */
typedef int (*rocprofiler_tool_initialize_t)(rocprofiler_client_finalize_t finalize_func,
                                             void* tool_data);

/* Called once, when the tool's contexts have been stopped and its buffers flushed. */
typedef void (*rocprofiler_tool_finalize_t)(void* tool_data);

/* Either function may be null. */
typedef struct rocprofiler_tool_configure_result_t {
  size_t size;
  rocprofiler_tool_initialize_t initialize;
  rocprofiler_tool_finalize_t finalize;
  void* tool_data;
} rocprofiler_tool_configure_result_t;

/*
 * A tool defines this. It returns null to take no part. Priorities count from 0, in the order that
 * the tools are found. Every tool is configured before any is initialised.
 */
ROCPROFILER_PUBLIC_API rocprofiler_tool_configure_result_t* rocprofiler_configure(
    uint32_t version, const char* runtime_version, uint32_t priority,
    rocprofiler_client_id_t* client_id);

typedef rocprofiler_tool_configure_result_t* (*rocprofiler_configure_func_t)(
    uint32_t version, const char* runtime_version, uint32_t priority,
    rocprofiler_client_id_t* client_id);

/*
 * Starts the tools now, with this one first, or with null only those that can be found. Gives
 * CONFIGURATION_LOCKED if they have been started already.
 */
ROCPROFILER_API rocprofiler_status_t
rocprofiler_force_configure(rocprofiler_configure_func_t configure_func);

/* Each stores 0 for not yet, -1 for under way, and 1 for done. */
ROCPROFILER_API rocprofiler_status_t rocprofiler_is_initialized(int* status);
ROCPROFILER_API rocprofiler_status_t rocprofiler_is_finalized(int* status);

ROCPROFILER_EXTERN_C_FINI

#endif
