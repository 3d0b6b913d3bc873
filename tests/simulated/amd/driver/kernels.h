// No GPU code runs. The runtimes' own copy and fill kernels are recognised and their work is done
// on the host; a kernel with "busy" in its name lasts as many nanoseconds as its first argument
// says; any other does nothing.
#pragma once

#include <cstdint>
#include <string>

namespace bed {

constexpr uint64_t kShortestKernelNs = 100;

struct Kernel {
  std::string name;
  // Does the work and returns how long it lasts. Null where there is no kernel.
  uint64_t (*run)(const void* arguments) = nullptr;
};

Kernel identify_kernel(uint64_t kernel_object);

}  // namespace bed
