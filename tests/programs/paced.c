/* Takes steps of known length: paced sleep|spin|work STEPS NAME MICROSECONDS [NAME MICROSECONDS]...
   With OpenMP, two threads go through each part of a step. */

#include <roctracer/roctx.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static long now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000L + now.tv_nsec;
}

static void pass_time(const char* how, long ns) {
  if (strcmp(how, "sleep") == 0) {
    nanosleep(&(struct timespec){ns / 1000000000L, ns % 1000000000L}, NULL);
  } else if (strcmp(how, "spin") == 0) {
    for (const long end = now_ns() + ns; now_ns() < end;) continue;
  } else { /* a fixed amount of work, which takes longer on a busy machine */
    unsigned long state = 1;
    for (long turn = 0; turn < ns / 2; ++turn) state = (state ^ (state >> 7)) * 0x9e3779b97f4a7c15;
    __asm__ volatile("" : : "r"(state));
  }
}

int main(int argc, char** argv) {
  for (int step = atoi(argv[2]); step > 0; --step) {
    roctxRangePush("step");
    for (int part = 3; part + 1 < argc; part += 2) {
#pragma omp parallel num_threads(2)
      {
        roctxRangePush(argv[part]);
        pass_time(argv[1], 1000 * atol(argv[part + 1]));
        roctxRangePop();
      }
    }
    roctxRangePop();
  }
  return 0;
}
