/* Lets a tool put its own functions into a runtime's dispatch table. Part of Furrow; MIT licence.
 */
#ifndef FURROW_SDK_INTERCEPT_TABLE_H
#define FURROW_SDK_INTERCEPT_TABLE_H

#include <rocprofiler-sdk/fwd.h>

ROCPROFILER_EXTERN_C_INIT

/* `lib_version` is 10000 * major + 100 * minor + patch. `lib_instance` counts copies from 0. */
typedef void (*rocprofiler_intercept_library_cb_t)(rocprofiler_intercept_table_t type,
                                                   uint64_t lib_version, uint64_t lib_instance,
                                                   void** tables, uint64_t num_tables,
                                                   void* user_data);

/*
 * Only before start-up is over. `libs` is a set of rocprofiler_intercept_table_t, or 0 for all. The
 * callback comes before the runtime's first call through the table.
 */
ROCPROFILER_API rocprofiler_status_t rocprofiler_at_intercept_table_registration(
    rocprofiler_intercept_library_cb_t callback, int libs, void* data);

ROCPROFILER_EXTERN_C_FINI

#endif
