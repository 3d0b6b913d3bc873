/* One way to annotate a program, for whichever tracer it is built for. For C99 and C++11 on.

   Define one of these, or none, and then every call compiles to nothing:

     FURROW_USE_NATIVE   Furrow's own, and the fastest. It needs no library.
     FURROW_USE_NVTX     needs NVTX's headers
     FURROW_USE_ROCTX    needs ROCTx's header and library
     FURROW_USE_ITT      needs ittnotify.h and libittnotify */
#ifndef FURROW_INSTRUMENTATION_H
#define FURROW_INSTRUMENTATION_H

/* The sums are 0 for a macro that is 0, and not for one that is 1 or empty. */
#if defined(FURROW_USE_NATIVE) && (1 - FURROW_USE_NATIVE - 1)
#define FURROW_BACK_END "detail/native.h"
#endif

#if defined(FURROW_USE_NVTX) && (1 - FURROW_USE_NVTX - 1)
#ifdef FURROW_BACK_END
#define FURROW_RIVAL_BACK_ENDS
#else
#define FURROW_BACK_END "detail/nvidia.h"
#endif
#endif

#if defined(FURROW_USE_ROCTX) && (1 - FURROW_USE_ROCTX - 1)
#ifdef FURROW_BACK_END
#define FURROW_RIVAL_BACK_ENDS
#else
#define FURROW_BACK_END "detail/amd.h"
#endif
#endif

#if defined(FURROW_USE_ITT) && (1 - FURROW_USE_ITT - 1)
#ifdef FURROW_BACK_END
#define FURROW_RIVAL_BACK_ENDS
#else
#define FURROW_BACK_END "detail/intel.h"
#endif
#endif

#ifdef FURROW_RIVAL_BACK_ENDS
#error "Choose only one of FURROW_USE_NATIVE, FURROW_USE_NVTX, FURROW_USE_ROCTX and FURROW_USE_ITT"
#endif
#ifndef FURROW_BACK_END
#define FURROW_BACK_END "detail/none.h"
#endif

#define FURROW_INLINE static inline __attribute__((always_inline, unused))

#pragma GCC diagnostic push
#ifdef __cplusplus /* the back ends are C */
#pragma GCC diagnostic ignored "-Wold-style-cast"
#pragma GCC diagnostic ignored "-Wzero-as-null-pointer-constant"
#endif
#include FURROW_BACK_END
#pragma GCC diagnostic pop

/* Ranges and sub-ranges nest on one stack of the calling thread. Give each name an id of its own,
   counting from 0: it picks NVTX's colour and ITT's handle. */
FURROW_INLINE void traceRangeStart(const char* name, int id) { furrow_begin(name, id, 0); }
FURROW_INLINE void traceSubRangeStart(const char* name, int id) { furrow_begin(name, id, 1); }
FURROW_INLINE void traceRangeEnd(void) { furrow_end(); }
FURROW_INLINE void traceSubRangeEnd(void) { furrow_end(); }

/* An instant. */
FURROW_INLINE void traceMark(const char* name) { furrow_mark(name); }

/* A new value of a quantity. With NVTX and ROCTx it is a mark that carries the value. */
FURROW_INLINE void traceCounter(const char* name, double value) { furrow_counter(name, value); }

/* A range from here to the end of the enclosing block. */
#define FURROW_TRACE_SCOPE(name, id) FURROW_SCOPE_AT(__COUNTER__, traceRangeStart(name, id))
#define FURROW_TRACE_SUB_SCOPE(name, id) FURROW_SCOPE_AT(__COUNTER__, traceSubRangeStart(name, id))

#define FURROW_SCOPE_AT(number, start) FURROW_SCOPE_NUMBERED(number, start)
#define FURROW_SCOPE_NUMBERED(number, start) \
  __attribute__((cleanup(furrow_end_scope), unused)) const char furrow_scope_##number = (start, 0)

FURROW_INLINE void furrow_end_scope(const char* scope) {
  (void)scope;
  furrow_end();
}

#endif
