/* Uses an entry point of libgomp that libomp lacks. */

#include <omp.h>
#include <stdio.h>

int main(void) {
  int threads = 0;
#pragma omp target map(tofrom : threads)
#pragma omp parallel num_threads(2)
#pragma omp atomic
  ++threads;
#pragma omp parallel num_threads(2)
#pragma omp scope reduction(task, + : threads)
  ++threads;
  printf("%d\n", threads);
  return 0;
}
