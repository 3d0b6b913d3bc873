// The least that any tracer must do: read the time twice.
#include <rocprofiler-sdk-roctx/roctx.h>

#include "common/ring/clock.h"

int roctxRangePushA(const char* /*message*/) {
  return static_cast<int>(furrow::ring::read_counter());
}
int roctxRangePop() { return static_cast<int>(furrow::ring::read_counter()); }
