/* ROCTx ranges that overlap OpenMP's without nesting. */

#include <rocprofiler-sdk-roctx/roctx.h>

int main(void) {
  for (int round = 0; round < 3; ++round) {
#pragma omp parallel num_threads(2)
    {
#pragma omp critical
      roctxRangePush("across");
      roctxRangePop();
    }
  }
  return 0;
}
