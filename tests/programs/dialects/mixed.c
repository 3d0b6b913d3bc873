/* Every dialect at once, inside and around OpenMP. */
#include <furrow/instrumentation.h>
#include <ittnotify.h>
#include <nvtx3/nvToolsExt.h>
#include <rocprofiler-sdk-roctx/roctx.h>

int main(void) {
  __itt_domain* domain = __itt_domain_create("mixed");
  __itt_string_handle* name = __itt_string_handle_create("itt");
  for (int step = 0; step < 500; ++step) {
    roctxRangePush("roctx");
    nvtxRangePushA("nvtx");
#pragma omp parallel num_threads(3)
    {
      __itt_task_begin(domain, __itt_null, __itt_null, name);
#pragma omp critical
      {
        FURROW_TRACE_SCOPE("user", 0);
        nvtxRangePushA("nvtx");
        roctxRangePush("roctx");
        roctxRangePop();
        nvtxRangePop();
      }
      __itt_task_end(domain);
    }
    nvtxRangePop();
    roctxRangePop();
  }
}
