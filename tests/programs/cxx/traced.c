/* A little of everything that examples/perfetto_tool writes. */
#include <rocprofiler-sdk-roctx/roctx.h>

int main(void) {
  const roctx_range_id_t whole = roctxRangeStart("whole");
  roctxRangePush("step");
#pragma omp parallel num_threads(2)
  {
    roctxRangePush("work");
    roctxMark("mark");
    roctxRangePop();
  }
  roctxRangePop();
  roctxRangeStop(whole);
  return 0;
}
