/* The calls that GCC made before 4.9, and the locks of OpenMP 2.5, which have another layout. */

#include <stdbool.h>
#include <stdio.h>

void GOMP_parallel_start(void (*body)(void*), void* data, unsigned threads);
void GOMP_parallel_loop_dynamic_start(void (*body)(void*), void* data, unsigned threads, long start,
                                      long end, long step, long chunk);
bool GOMP_loop_dynamic_next(long* from, long* to);
void GOMP_loop_end_nowait(void);
void GOMP_parallel_end(void);

#ifdef __x86_64__ /* Later ports have no such version. */
__asm__(".symver omp_init_nest_lock, omp_init_nest_lock@OMP_1.0");
__asm__(".symver omp_test_nest_lock, omp_test_nest_lock@OMP_1.0");
#endif
void omp_init_nest_lock(void* lock);
int omp_test_nest_lock(void* lock);

static void count(void* total) { __atomic_fetch_add((long*)total, 1, __ATOMIC_RELAXED); }

static void loop(void* total) {
  for (long from = 0, to = 0; GOMP_loop_dynamic_next(&from, &to);) count(total);
  GOMP_loop_end_nowait();
}

int main(void) {
  long total = 0;
  GOMP_parallel_start(count, &total, 2);
  count(&total);
  GOMP_parallel_end();
  GOMP_parallel_loop_dynamic_start(loop, &total, 2, 0, 100, 1, 10);
  loop(&total);
  GOMP_parallel_end();

  long lock[2] = {0, 0};
  omp_init_nest_lock(lock);
  const int depth = omp_test_nest_lock(lock);
  printf("%ld %d %d\n", total, depth, lock[1] != 0);
  return 0;
}
