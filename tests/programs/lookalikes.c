/* Programs whose traces look like those of another fault. Work is sleep, so that it needs no free
 * core. */

#include <omp.h>
#include <rocprofiler-sdk-roctx/roctx.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { kShortUs = 10000, kLongUs = 200000 };

static void even(void) {
#pragma omp parallel num_threads(2)
  usleep(kShortUs);
}

__attribute__((noinline)) static void uneven(void) {
#pragma omp parallel num_threads(2)
  usleep(omp_get_thread_num() == 1 ? kLongUs : kShortUs);
}

static void child(void) {
  even();
  if (fork() == 0) {
    roctxRangePush("convert");
    usleep(kLongUs);
    roctxRangePop();
    _exit(0);
  }
  wait(NULL);
  even();
}

static void master(void) {
#pragma omp parallel num_threads(2)
#pragma omp master
  usleep(kLongUs);
}

static void nested(void) {
  omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) uneven();
}

static void teams(void) {
#pragma omp teams num_teams(2) thread_limit(2)
  uneven();
}

static void lone(void) {
  for (volatile int round = 0; round < 2; ++round) {
#pragma omp parallel num_threads(1)
    uneven();
  }
}

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  if (strcmp(argv[1], "child") == 0) child();
  if (strcmp(argv[1], "master") == 0) master();
  if (strcmp(argv[1], "nested") == 0) nested();
  if (strcmp(argv[1], "teams") == 0) teams();
  if (strcmp(argv[1], "lone") == 0) lone();
  return 0;
}
