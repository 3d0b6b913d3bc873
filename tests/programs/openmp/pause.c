/* Ten regions, with a hard pause after the first. */

#include <omp.h>
#include <stdio.h>

/* Apart, or Clang would keep the thread's id across the pause. */
__attribute__((noinline)) static int count_threads(void) {
  int count = 0;
#pragma omp parallel reduction(+ : count)
  ++count;
  return count;
}

int main(void) {
  int count = 0;
  for (int region = 0; region < 10; ++region) {
    count += count_threads();
    if (region == 0) count += omp_pause_resource_all(omp_pause_hard);
  }
  printf("%d\n", count);
  return 0;
}
