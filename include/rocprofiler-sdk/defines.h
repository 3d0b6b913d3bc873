/* Decorations used by the other headers. Part of Furrow; MIT licence. */
#ifndef FURROW_SDK_DEFINES_H
#define FURROW_SDK_DEFINES_H

#include <stdint.h>

/* Marks the functions that the first version of the interface had. */
#define ROCPROFILER_SDK_VERSION_0_0

#ifndef ROCPROFILER_ATTRIBUTE
#define ROCPROFILER_ATTRIBUTE(...) __attribute__((__VA_ARGS__))
#endif
#ifndef ROCPROFILER_PUBLIC_API
#define ROCPROFILER_PUBLIC_API __attribute__((visibility("default")))
#endif
#ifndef ROCPROFILER_HIDDEN_API
#define ROCPROFILER_HIDDEN_API __attribute__((visibility("hidden")))
#endif
#ifndef ROCPROFILER_EXPORT_DECORATOR
#define ROCPROFILER_EXPORT_DECORATOR ROCPROFILER_PUBLIC_API
#endif
#ifndef ROCPROFILER_IMPORT_DECORATOR
#define ROCPROFILER_IMPORT_DECORATOR
#endif
#define ROCPROFILER_EXPORT ROCPROFILER_EXPORT_DECORATOR
#define ROCPROFILER_IMPORT ROCPROFILER_IMPORT_DECORATOR
#ifndef ROCPROFILER_API
#define ROCPROFILER_API ROCPROFILER_PUBLIC_API
#endif

/* For tools that use it. Furrow's own functions check for null, and so do not carry it. */
#define ROCPROFILER_NONNULL(...) __attribute__((nonnull(__VA_ARGS__)))

#define ROCPROFILER_UINT64_C(value) UINT64_C(value)

#ifdef __cplusplus
#define ROCPROFILER_EXTERN_C_INIT extern "C" {
#define ROCPROFILER_EXTERN_C_FINI }
#define ROCPROFILER_CXX_CODE(...) __VA_ARGS__
#define ROCPROFILER_HANDLE_LITERAL(type, value) (type{value})
#else
#define ROCPROFILER_EXTERN_C_INIT
#define ROCPROFILER_EXTERN_C_FINI
#define ROCPROFILER_CXX_CODE(...)
#define ROCPROFILER_HANDLE_LITERAL(type, value) ((type){value})
#endif

#endif
