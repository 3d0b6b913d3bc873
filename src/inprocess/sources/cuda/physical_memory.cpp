#include "inprocess/sources/cuda/physical_memory.h"

#include "inprocess/support/hash_map.h"
#include "inprocess/support/mutex.h"

namespace furrow::cuda::physical_memory {
namespace {

constinit Mutex maps_mutex;
constinit HashMap<uint64_t> users;    // by handle
constinit HashMap<Mapping> mappings;  // by address

}  // namespace

void create(uint64_t handle) {
  const std::lock_guard lock(maps_mutex);
  if (handle != 0) ++users[handle];
}

void retain(uint64_t handle) {
  const std::lock_guard lock(maps_mutex);
  if (users.find(handle) != 0) ++users[handle];
}

bool release(uint64_t handle) {
  const std::lock_guard lock(maps_mutex);
  const uint64_t count = users.find(handle);
  if (count == 1) users.erase(handle, count);
  if (count > 1) --users[handle];
  return count == 1;
}

void map(uint64_t address, Mapping mapping) {
  retain(mapping.handle);
  const std::lock_guard lock(maps_mutex);
  if (address != 0) mappings[address] = mapping;
}

Mapping take_mapping(uint64_t address) {
  const std::lock_guard lock(maps_mutex);
  const Mapping taken = mappings.find(address);
  if (taken.bytes != 0) mappings.erase(address, taken);
  return taken;
}

}  // namespace furrow::cuda::physical_memory
