// The main function of the benchmark's loops. Prints their times as JSON.
#pragma once

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <string>
#include <thread>
#include <vector>

inline constexpr size_t kRangesPerStep = 16;

inline int64_t now_ns(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

inline int time_loop(int argc, char** argv, void (*run)(const std::string& names, uint64_t steps)) {
  if (argc != 4) {
    std::fprintf(stderr, "usage: %s RANGES THREADS plain|long|reused|unique\n", argv[0]);
    return 2;
  }
  const uint64_t thread_count = std::stoull(argv[2]);
  const uint64_t steps = std::stoull(argv[1]) / kRangesPerStep / thread_count;

  std::atomic<int64_t> loop_cpu_ns = 0;
  const int64_t began = now_ns(CLOCK_MONOTONIC);
  {
    std::vector<std::jthread> threads(thread_count);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        run(argv[3], steps);
        loop_cpu_ns += now_ns(CLOCK_THREAD_CPUTIME_ID);
      });
    }
  }
  std::printf("{\"ranges\": %lu, \"wall_ns\": %ld, \"loop_cpu_ns\": %ld}\n",
              steps * kRangesPerStep * thread_count, now_ns(CLOCK_MONOTONIC) - began,
              loop_cpu_ns.load());
  return 0;
}
