/* The threads that call buffers' callbacks. Part of Furrow; MIT licence. */
#ifndef FURROW_SDK_INTERNAL_THREADING_H
#define FURROW_SDK_INTERNAL_THREADING_H

#include <rocprofiler-sdk/fwd.h>

ROCPROFILER_EXTERN_C_INIT

typedef void (*rocprofiler_internal_thread_library_cb_t)(rocprofiler_runtime_library_t, void*);

/*
 * Asks to be called before and after these libraries make a thread, on the thread that makes it.
 * `libs` is a set of rocprofiler_runtime_library_t, or 0 for all. Either callback may be null.
 */
ROCPROFILER_API rocprofiler_status_t rocprofiler_at_internal_thread_create(
    rocprofiler_internal_thread_library_cb_t precreate,
    rocprofiler_internal_thread_library_cb_t postcreate, int libs, void* data);

typedef struct {
  uint64_t handle;
} rocprofiler_callback_thread_t;

/* Buffers share one thread unless they are assigned another. Both only before start-up is over. */
ROCPROFILER_API rocprofiler_status_t
rocprofiler_create_callback_thread(rocprofiler_callback_thread_t* cb_thread_id);
ROCPROFILER_API rocprofiler_status_t rocprofiler_assign_callback_thread(
    rocprofiler_buffer_id_t buffer_id, rocprofiler_callback_thread_t cb_thread_id);

ROCPROFILER_EXTERN_C_FINI

#endif
