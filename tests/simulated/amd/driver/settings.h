// What a test may choose through the environment.
#pragma once

#include <cstdint>
#include <cstdlib>

namespace bed {

inline uint32_t setting(const char* variable, uint32_t otherwise) {
  const char* text = std::getenv(variable);
  return text ? static_cast<uint32_t>(std::strtoul(text, nullptr, 10)) : otherwise;
}

inline uint32_t gpu_count() { return setting("SIMULATED_GPUS", 1); }

// How long a queue takes to start a kernel.
inline uint64_t launch_ns() { return setting("SIMULATED_GPU_LAUNCH_NS", 0); }

inline uint64_t copy_ns(uint64_t bytes) { return bytes * setting("SIMULATED_GPU_NS_PER_BYTE", 1); }

}  // namespace bed
