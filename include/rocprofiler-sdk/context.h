/* A context is a set of services that start and stop together. Part of Furrow; MIT licence. */
#ifndef FURROW_SDK_CONTEXT_H
#define FURROW_SDK_CONTEXT_H

#include <rocprofiler-sdk/fwd.h>

ROCPROFILER_EXTERN_C_INIT

#define ROCPROFILER_CONTEXT_NONE ROCPROFILER_HANDLE_LITERAL(rocprofiler_context_id_t, UINT64_MAX)

/* Only from a tool's initialiser. The handle must be 0, or the result is CONTEXT_ID_NOT_ZERO. */
ROCPROFILER_API rocprofiler_status_t
rocprofiler_create_context(rocprofiler_context_id_t* context_id);

/*
 * Any thread may call these at any time, from a callback too. An event that a context has seen
 * begin is reported to its end. Stopping a context that is not active gives CONTEXT_NOT_FOUND.
 */
ROCPROFILER_API rocprofiler_status_t rocprofiler_start_context(rocprofiler_context_id_t context_id);
ROCPROFILER_API rocprofiler_status_t rocprofiler_stop_context(rocprofiler_context_id_t context_id);

/* Each stores 1 or 0. */
ROCPROFILER_API rocprofiler_status_t
rocprofiler_context_is_active(rocprofiler_context_id_t context_id, int* status);
ROCPROFILER_API rocprofiler_status_t
rocprofiler_context_is_valid(rocprofiler_context_id_t context_id, int* status);

ROCPROFILER_EXTERN_C_FINI

#endif
