// Opens and closes ranges as fast as it can: steps of 15 ranges inside one. Names are made at run
// time.
#include <rocprofiler-sdk-roctx/roctx.h>

#include <array>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "timed_loop.h"

namespace {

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

int main(int argc, char** argv) { return time_loop(argc, argv, run); }
