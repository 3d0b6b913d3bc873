// Runs the scenario that the command line names: PROGRAM SCENARIO [NUMBER].
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

// Ends the program unless a call of HSA or HIP succeeds.
#define CHECK(call) check(static_cast<int>(call), #call)
// Prints what a call returns.
#define SHOW(call) std::printf("%s: %d\n", #call, static_cast<int>(call))

constexpr uint64_t kMs = 1'000'000, kForever = UINT64_MAX;
constexpr size_t kMiB = 1 << 20;

inline void check(int status, const char* call) {
  if (status == 0) return;
  std::fprintf(stderr, "%s failed with %#x\n", call, status);
  std::exit(1);
}

inline uint64_t now_ns() {
  return static_cast<uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());
}

// Says that it is ready, and waits to be killed or for the end of its input.
inline void stand_by() {
  std::puts("ready");
  std::fflush(stdout);
  std::getchar();
}

using Scenarios = std::map<std::string, void (*)(uint64_t number)>;

inline int run_scenario(const Scenarios& scenarios, int argc, char** argv) {
  const auto chosen = scenarios.find(argc > 1 ? argv[1] : "");
  if (chosen == scenarios.end()) {
    std::fprintf(stderr, "usage: %s SCENARIO [NUMBER], with one of:\n", argv[0]);
    for (const auto& scenario : scenarios) std::fprintf(stderr, "  %s\n", scenario.first.c_str());
    return 2;
  }
  chosen->second(argc > 2 ? std::strtoull(argv[2], nullptr, 10) : 1);
  return 0;
}
