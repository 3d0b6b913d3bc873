// The loads and unloads of code objects, and the names of their kernels.
#pragma once

#include <cstdint>
#include <string_view>

namespace furrow::amd {

struct KernelName {
  uint64_t id = 0;
  std::string_view symbol = "(unknown kernel)";  // it lasts for good
};

void watch_code_objects();

// Tells of the unloading of all that are left. At exit their kernels keep their names.
void unload_code_objects();
void forget_kernels();

KernelName find_kernel(uint64_t kernel_object);

}  // namespace furrow::amd
