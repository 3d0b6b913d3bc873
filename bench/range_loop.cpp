// Opens and closes ranges as fast as it can: steps of 15 ranges inside one. Names are made at run
// time. Prints its own times as JSON.
#include <rocprofiler-sdk-roctx/roctx.h>

#include <array>
#include <atomic>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr size_t kRangesPerStep = 16;

int64_t now_ns(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

template <typename NameOf>
void run_steps(uint64_t steps, NameOf name_of) {
  for (uint64_t step = 0; step < steps; ++step) {
    roctxRangePushA(name_of(step, 0));
    for (size_t part = 1; part < kRangesPerStep; ++part) {
      roctxRangePushA(name_of(step, part));
      roctxRangePop();
    }
    roctxRangePop();
  }
}

void run(const std::string& style, uint64_t steps) {
  std::vector<std::string> names;
  for (const char* name :
       {"step", "Neighbor search", "Force", "PME mesh", "PME spread", "PME 3D-FFT", "PME solve",
        "PME gather", "NB X/F buffer ops.", "Listed forces", "Update", "Constraints",
        "Comm. energies", "Write traj.", "Wait GPU", "Rest"}) {
    names.push_back((style == "long" ? "simulation::integrator::leapfrog::advance::" : "") +
                    std::string(name));
  }

  std::array<char, 64> buffer{};
  if (style == "reused") {
    run_steps(steps, [&](uint64_t, size_t part) {
      std::memcpy(buffer.data(), names[part].c_str(), names[part].size() + 1);
      return buffer.data();
    });
  } else if (style == "unique") {
    run_steps(steps, [&](uint64_t step, size_t part) {
      *std::to_chars(buffer.data(), &buffer.back(), step * kRangesPerStep + part).ptr = '\0';
      return buffer.data();
    });
  } else {
    run_steps(steps, [&](uint64_t, size_t part) { return names[part].c_str(); });
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::fputs("usage: range_loop RANGES THREADS plain|long|reused|unique\n", stderr);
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
}
