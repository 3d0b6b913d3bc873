// Runs parallel regions that do next to nothing, as many as make the number of ranges asked for.
#include <cstdio>
#include <string>

#include "timed_loop.h"

int main(int argc, char** argv) {
  if (argc < 3) {
    std::fprintf(stderr, "usage: %s RANGES THREADS\n", argv[0]);
    return 2;
  }
  const int threads = std::stoi(argv[2]);
  // The region and each thread's task; in a team, also each thread's barrier and the wait there.
  const int64_t ranges_per_region = threads == 1 ? 2 : 1 + 3 * threads;
  const int64_t regions = std::stoll(argv[1]) / ranges_per_region;

  const int64_t began = now_ns(CLOCK_MONOTONIC);
  for (int64_t region = 0; region < regions; ++region) {
#pragma omp parallel num_threads(threads)
    asm volatile("");
  }
  std::printf("{\"regions\": %ld, \"wall_ns\": %ld}\n", regions, now_ns(CLOCK_MONOTONIC) - began);
  return 0;
}
