// Memory from cuMemCreate lasts until its last handle is released and its last mapping is undone.
#pragma once

#include <cstdint>

namespace furrow::cuda::physical_memory {

struct Mapping {
  bool operator==(const Mapping&) const = default;

  uint64_t handle;
  uint64_t bytes;
};

void create(uint64_t handle);

// These pass over handles that another process created.
void retain(uint64_t handle);
// Returns whether the memory is gone.
bool release(uint64_t handle);

// Retains the handle, which whoever takes the mapping is to release.
void map(uint64_t address, Mapping mapping);
// Of no bytes if none starts there.
Mapping take_mapping(uint64_t address);

}  // namespace furrow::cuda::physical_memory
