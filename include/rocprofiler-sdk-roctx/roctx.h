/*
 * ROCTx: name the parts of a program, so that a tracer can time them. Part of Furrow; MIT licence.
 *
 * Link with -lrocprofiler-sdk-roctx. Any thread may call any function. Names are copied before the
 * call returns. Results are the same whether or not the program is being recorded.
 */
#ifndef FURROW_ROCTX_H
#define FURROW_ROCTX_H

#include <stddef.h>
#include <stdint.h>

#include "defines.h"
#include "types.h"
#include "version.h"

ROCTX_EXTERN_C_INIT

/* Notes an instant. */
ROCTX_API void roctxMarkA(const char* message);

/* Opens a range inside the thread's innermost one. Returns its level, 0 for an outermost range. */
ROCTX_API int roctxRangePushA(const char* message);

/* Closes the thread's innermost range. Returns its level, or -1 if none was open. */
ROCTX_API int roctxRangePop(void);

/* Opens a range that may overlap others, and that any thread of the process may stop. */
ROCTX_API roctx_range_id_t roctxRangeStartA(const char* message);
ROCTX_API void roctxRangeStop(roctx_range_id_t id);

/*
 * Turn recording off and on for one thread or, with 0, for the whole process. A range is recorded,
 * whole, if recording was on when it opened. Both return 0.
 */
ROCTX_API int roctxProfilerPause(roctx_thread_id_t tid);
ROCTX_API int roctxProfilerResume(roctx_thread_id_t tid);

/* Label things in the trace, and nowhere else. All return 0. */
ROCTX_API int roctxNameOsThread(const char* name);
ROCTX_API int roctxNameHsaAgent(const char* name, const struct hsa_agent_s* agent);
ROCTX_API int roctxNameHipDevice(const char* name, int device_id);
ROCTX_API int roctxNameHipStream(const char* name, const struct ihipStream_t* stream);

/* Stores the calling thread's id. Returns 0, or -1 if `tid` is null. */
ROCTX_API int roctxGetThreadId(roctx_thread_id_t* tid);

ROCTX_EXTERN_C_FINI

#ifndef roctxMark
#define roctxMark(message) roctxMarkA(message)
#endif
#ifndef roctxRangePush
#define roctxRangePush(message) roctxRangePushA(message)
#endif
#ifndef roctxRangeStart
#define roctxRangeStart(message) roctxRangeStartA(message)
#endif

#endif
