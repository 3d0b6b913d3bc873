/* A library with an OpenMP region in an exported function, and one in a hidden function after it.
 */

static int entries;

static void hidden_region(void);

int entry(const char* unused) {
  (void)unused;
#pragma omp parallel num_threads(2)
  __atomic_fetch_add(&entries, 1, __ATOMIC_RELAXED);
  hidden_region();
  return entries;
}

__attribute__((noinline)) static void hidden_region(void) {
#pragma omp parallel num_threads(2)
  __atomic_fetch_add(&entries, 1, __ATOMIC_RELAXED);
  ++entries;
}
