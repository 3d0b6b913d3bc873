/* A library with OpenMP, for tests of how libraries are loaded. */

#include <omp.h>

long total;

/* Its threads are the caller's. */
void share_loop(void) {
#pragma omp for schedule(dynamic)
  for (int at = 0; at < 1000; ++at) __atomic_fetch_add(&total, at, __ATOMIC_RELAXED);
}

/* Each copy of a runtime has its own setting. */
int set_threads(int threads) {
  omp_set_num_threads(threads);
  return threads;
}

int count_threads(void) {
  int count = 0;
#pragma omp parallel reduction(+ : count)
  {
#pragma omp barrier
    ++count;
  }
  return count;
}

int offload(void) {
  int value = 0;
#pragma omp target map(tofrom : value)
  value = 1;
  return value;
}
