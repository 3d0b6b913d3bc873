// Which processes have named the sampler to Yama already. That name outlasts an exec, as does one
// that the program has put in its place, so each process gives it only once.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace furrow::ring {

// In the session's folder, if Settings::reader is set.
inline constexpr const char* kNamedReadersFile = "named";

struct NamedReaders {
  // Returns whether the process is new. Its start tells it from an earlier one with the same id.
  bool enter(uint32_t pid, uint64_t start_ticks) {
    const uint64_t process = start_ticks << 22 | pid;
    return processes[pid % processes.size()].exchange(process) != process;
  }

  std::array<std::atomic<uint64_t>, 1 << 15> processes;
};

}  // namespace furrow::ring
