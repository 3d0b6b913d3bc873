/* Decorations used by the ROCTx headers. Part of Furrow; MIT licence. */
#ifndef FURROW_ROCTX_DEFINES_H
#define FURROW_ROCTX_DEFINES_H

/* Marks the functions that the first version of the interface had. */
#define ROCPROFILER_SDK_ROCTX_VERSION_0_0

#ifndef ROCTX_ATTRIBUTE
#define ROCTX_ATTRIBUTE(...) __attribute__((__VA_ARGS__))
#endif
#ifndef ROCTX_PUBLIC_API
#define ROCTX_PUBLIC_API __attribute__((visibility("default")))
#endif
#ifndef ROCTX_HIDDEN_API
#define ROCTX_HIDDEN_API __attribute__((visibility("hidden")))
#endif
#ifndef ROCTX_EXPORT_DECORATOR
#define ROCTX_EXPORT_DECORATOR ROCTX_PUBLIC_API
#endif
#ifndef ROCTX_IMPORT_DECORATOR
#define ROCTX_IMPORT_DECORATOR
#endif
#define ROCTX_EXPORT ROCTX_EXPORT_DECORATOR
#define ROCTX_IMPORT ROCTX_IMPORT_DECORATOR
#ifndef ROCTX_API
#define ROCTX_API ROCTX_PUBLIC_API
#endif

/* For programs that use it. Furrow's own functions accept null, and so do not carry it. */
#define ROCTX_NONNULL(...) __attribute__((nonnull(__VA_ARGS__)))

#ifdef __cplusplus
#define ROCTX_EXTERN_C_INIT extern "C" {
#define ROCTX_EXTERN_C_FINI }
#else
#define ROCTX_EXTERN_C_INIT
#define ROCTX_EXTERN_C_FINI
#endif

#endif
