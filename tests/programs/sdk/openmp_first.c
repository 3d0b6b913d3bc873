/* Runs a parallel region and then, if built with -DMARKS, makes a mark. */

void roctxMarkA(const char* message);

int main(void) {
  int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
  ++threads;
#ifdef MARKS
  roctxMarkA("after");
#endif
  return threads != 2;
}
