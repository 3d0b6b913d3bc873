/* The ROCTx back end of furrow/instrumentation.h. */
#include <stdio.h>

#if __has_include(<rocprofiler-sdk-roctx/roctx.h>)
#include <rocprofiler-sdk-roctx/roctx.h>
#else
#include <roctracer/roctx.h>
#endif

FURROW_INLINE void furrow_begin(const char* name, int id, int is_sub_range) {
  (void)id;
  (void)is_sub_range;
  roctxRangePushA(name);
}

FURROW_INLINE void furrow_end(void) { roctxRangePop(); }

FURROW_INLINE void furrow_mark(const char* name) { roctxMarkA(name); }

static inline void furrow_counter(const char* name, double value) {
  char text[256];
  snprintf(text, sizeof text, "%.220s = %.15g", name ? name : "(null)", value);
  roctxMarkA(text);
}
