#pragma once

#include <cstdint>
#include <random>

namespace furrow {

// One that no other process has, and none can guess.
inline uint64_t random_number() {
  std::random_device device;
  return uint64_t{device()} << 32 | device();
}

}  // namespace furrow
