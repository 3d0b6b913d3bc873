/* The same steps as steps.cpp and steps.f90. */

#include <roctracer/roctx.h>
#include <stdio.h>

int main(void) {
  int entries = 0;
  for (int step = 0; step < 10; ++step) {
    roctxRangePush("step");
#pragma omp parallel num_threads(3)
    {
      roctxRangePush("work");
#pragma omp critical
      ++entries;
      roctxRangePop();
    }
    roctxRangePop();
  }
  printf("%d\n", entries);
  return 0;
}
