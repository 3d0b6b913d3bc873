// Turns code addresses into places that the collector can look up after the process is gone.
#pragma once

#include <atomic>
#include <climits>
#include <cstdint>

#include "probe/system.h"
#include "ring/layout.h"

namespace furrow::probe {

// Goes up when a library has been unloaded, since another may then take its addresses.
inline constinit std::atomic<uint32_t> unload_generation{0};

struct Module {
  uintptr_t begin = 0;
  uintptr_t end = 0;
  uintptr_t bias = 0;
  bool is_program = false;
  ring::Site identity{};  // with no offset
  FixedText<PATH_MAX> path;

  [[nodiscard]] bool holds(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - begin < end - begin;
  }

  // Becomes the module that holds `address`, or an empty one.
  void find(const void* address);
};

}  // namespace furrow::probe
