/*
 * ROCTx under its older name. Part of Furrow; MIT licence.
 *
 * Link with -lroctx64. The functions are those of <rocprofiler-sdk-roctx/roctx.h>, and two more.
 */
#ifndef FURROW_ROCTRACER_ROCTX_H
#define FURROW_ROCTRACER_ROCTX_H

#define ROCTX_VERSION_4_1
#ifndef ROCTX_VERSION_MAJOR
#define ROCTX_VERSION_MAJOR 4
#define ROCTX_VERSION_MINOR 1
#endif

/* Relative, because some builds put this folder on the include path and not its parent. */
#include "../rocprofiler-sdk-roctx/roctx.h"

ROCTX_EXTERN_C_INIT

/* The version of the older interface that the library has. */
ROCTX_API uint32_t roctx_version_major(void);
ROCTX_API uint32_t roctx_version_minor(void);

ROCTX_EXTERN_C_FINI

#endif
