#include "inprocess/sources/opencl/regions.h"

#include <search.h>

#include <cstdlib>
#include <new>

namespace furrow::opencl {
namespace {

struct Region {
  Region(const void* address, uint64_t extent)
      : start(reinterpret_cast<uintptr_t>(address)), end(start + extent) {}

  uint64_t start;
  uint64_t end;
  Regions::Facts facts;
  uint64_t uses = 0;
};

int compare_regions(const void* left, const void* right) {
  const auto &first = *static_cast<const Region*>(left),
             &second = *static_cast<const Region*>(right);
  if (first.end <= second.start) return -1;
  return second.end <= first.start ? 1 : 0;
}

}  // namespace

void Regions::add(const void* start, uint64_t extent, Facts facts) {
  void* memory = std::malloc(sizeof(Region));
  if (memory == nullptr) return;
  new (memory) Region(start, extent);
  const std::lock_guard lock(mutex_);
  auto* const* node = static_cast<Region**>(tsearch(memory, &root_, compare_regions));
  if (node != nullptr) {
    (*node)->facts = facts;
    ++(*node)->uses;
  }
  if (node == nullptr || *node != memory) std::free(memory);
}

Regions::Facts Regions::look_up(const void* address, bool is_taken) {
  const Region key(address, 1);
  const std::lock_guard lock(mutex_);
  auto* const* node = static_cast<Region**>(tfind(&key, &root_, compare_regions));
  if (node == nullptr) return {};
  Region* region = *node;
  const Facts facts = region->facts;
  if (is_taken && --region->uses == 0) {
    tdelete(&key, &root_, compare_regions);
    std::free(region);
  }
  return facts;
}

}  // namespace furrow::opencl
