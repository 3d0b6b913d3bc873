// Asks the loader what an executable has put on devices.
#pragma once

#include <string_view>
#include <vector>

#include "inprocess/sources/amd/device/hsa_abi.h"

namespace furrow::amd {

// The runtime tells the rest, given the handle.
struct KernelSymbol {
  // The loader's symbol is that of the kernel's descriptor, and ends in ".kd".
  [[nodiscard]] std::string_view function_name() const;

  hsa::Handle handle;
  uint64_t id;
  const char* name;
  uint64_t kernel_object;
  uint64_t address;  // of its code
  uint32_t sgprs;
  uint32_t vgprs;
  uint32_t accumulation_vgprs;
};

struct LoadedCode {
  hsa::Handle handle;
  uint64_t id;
  hsa::Handle agent;
  const char* uri;
  uint64_t base;
  uint64_t bytes;
  std::vector<KernelSymbol> kernels;
};

// Each has a new id.
std::vector<LoadedCode> code_of(hsa::Handle executable);

// A copy that is never freed, since tools keep the names that they are given.
const char* intern(std::string_view text);

}  // namespace furrow::amd
