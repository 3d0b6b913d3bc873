/* Plants one fault, or with a second argument its mended twin, and prints the nanoseconds that the
 * fault cost by its own clock. Long work is sleep, so that it needs no free core. */

#include <omp.h>
#include <rocprofiler-sdk-roctx/roctx.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { kThreads = 4, kSteps = 8 };

static int mended;
static double worked[kThreads];

static void work(double ms) {
  const double start = omp_get_wtime();
  const struct timespec time = {0, (long)(ms * 1e6)};
  nanosleep(&time, NULL);
  worked[omp_get_thread_num()] += omp_get_wtime() - start;
}

static void imbalance(void) {
#pragma omp parallel num_threads(kThreads)
  work(mended ? 100 : omp_get_thread_num() == 2 ? 130 : 30);
}

static void serial(void) {
  roctxRangePush("write output");
  if (!mended) work(80);
  roctxRangePop();
#pragma omp parallel num_threads(kThreads)
  work(mended ? 100 : 30);
}

static void contention(void) {
#pragma omp parallel num_threads(kThreads)
  {
    if (mended) work(100);
#pragma omp critical
    if (!mended) work(25);
  }
}

/* These threads do all but nothing, so all of the time is lost. */
static void fine(void) {
  if (mended) {
    imbalance();
    return;
  }
  for (int round = 0; round < 1500; ++round) {
#pragma omp parallel num_threads(kThreads)
    worked[omp_get_thread_num()] += 1e-9;
  }
}

int main(int argc, char** argv) {
  void (*step)(void) = strcmp(argv[1], "load_imbalance") == 0    ? imbalance
                       : strcmp(argv[1], "serial_section") == 0  ? serial
                       : strcmp(argv[1], "lock_contention") == 0 ? contention
                                                                 : fine;
  mended = argc > 2;
  if (strcmp(argv[1], "slow_start") == 0) {
    const struct timespec time = {0, 400000000};
    nanosleep(&time, NULL);
    step = imbalance;
  }
  if (omp_get_max_threads() < 1) return 1; /* the runtime's start is no part of the fault */
  const double start = omp_get_wtime();
  for (int count = 0; count < kSteps; ++count) {
    roctxRangePush("step");
    step();
    roctxRangePop();
  }
  double lost = omp_get_wtime() - start;
  for (int thread = 0; thread < kThreads; ++thread) lost -= worked[thread] / kThreads;
  printf("%.0f\n", lost * 1e9);
  return 0;
}
