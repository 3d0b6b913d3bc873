// LTTng-UST, with the name as a string field.
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include <lttng_events.h>
#include <rocprofiler-sdk-roctx/roctx.h>

int roctxRangePushA(const char* message) {
  lttng_ust_tracepoint(bench, push, message);
  return 0;
}

int roctxRangePop() {
  lttng_ust_tracepoint(bench, pop);
  return 0;
}
