/* A library whose constructor runs a parallel region, in which only a worker calls ROCTx. */

#include <omp.h>
#include <rocprofiler-sdk-roctx/roctx.h>

__attribute__((constructor)) static void run_region(void) {
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) roctxMarkA("worker");
}

int main(void) { return 0; }
