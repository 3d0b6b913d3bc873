// Turns code addresses into places that the collector can look up after the process is gone.
#pragma once

#include <atomic>
#include <climits>
#include <cstdint>

#include "common/discovery/module.h"
#include "common/ring/layout.h"
#include "common/text/fixed_text.h"

namespace furrow::recorder {

// Goes up when a library has been unloaded, since another may then take its addresses.
inline constinit std::atomic<uint32_t> unload_generation{0};

// A copy of what identifies a Module's file.
struct CodeModule {
  // Becomes the module that holds `address`, or an empty one.
  void find(const void* address);

  AddressRange extent;
  uintptr_t bias = 0;
  ring::Site identity{};  // with no offset
  FixedText<PATH_MAX> path;
};

}  // namespace furrow::recorder
