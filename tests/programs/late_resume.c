// Turns recording on inside its only parallel region.

#include <rocprofiler-sdk-roctx/roctx.h>

int main(void) {
#pragma omp parallel num_threads(2)
  {
#pragma omp master
    roctxProfilerResume(0);
    for (int round = 0; round < 3; ++round) {
#pragma omp barrier
    }
  }
  return 0;
}
