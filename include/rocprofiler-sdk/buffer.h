/* Buffers gather records, and hand them to the tool in batches on a callback thread. Part of
 * Furrow; MIT licence. */
#ifndef FURROW_SDK_BUFFER_H
#define FURROW_SDK_BUFFER_H

#include <rocprofiler-sdk/fwd.h>

ROCPROFILER_EXTERN_C_INIT

/*
 * There is at least one header, and each thread's records are in order. They are valid until the
 * callback returns. `drop_count` is the total since the buffer was made.
 */
typedef void (*rocprofiler_buffer_tracing_cb_t)(rocprofiler_context_id_t context,
                                                rocprofiler_buffer_id_t buffer_id,
                                                rocprofiler_record_header_t** headers,
                                                size_t num_headers, void* data,
                                                uint64_t drop_count);

/*
 * Only from a tool's initialiser. `size` is rounded up to a multiple of 4,096 bytes, and no batch
 * is larger. The callback is called once `watermark` bytes of records are waiting.
 */
ROCPROFILER_API rocprofiler_status_t rocprofiler_create_buffer(
    rocprofiler_context_id_t context, size_t size, size_t watermark,
    rocprofiler_buffer_policy_t policy, rocprofiler_buffer_tracing_cb_t callback,
    void* callback_data, rocprofiler_buffer_id_t* buffer_id);

/*
 * Returns when the callback has had every record so far. A callback thread cannot wait for that: it
 * gets BUFFER_BUSY, and the flush follows.
 */
ROCPROFILER_API rocprofiler_status_t rocprofiler_flush_buffer(rocprofiler_buffer_id_t buffer_id);

/* Discards the records that are waiting. Gives BUFFER_BUSY while the callback runs. */
ROCPROFILER_API rocprofiler_status_t rocprofiler_destroy_buffer(rocprofiler_buffer_id_t buffer_id);

ROCPROFILER_EXTERN_C_FINI

#endif
