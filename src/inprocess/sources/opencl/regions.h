#pragma once

#include <cstdint>

#include "common/model/device.h"
#include "inprocess/support/mutex.h"

namespace furrow::opencl {

// What is known of stretches of addresses that do not overlap. One that is added twice must be
// taken twice.
class Regions {
 public:
  struct Facts {
    uint64_t bytes = 0;
    int32_t device = kHost;
  };

  void add(const void* start, uint64_t extent, Facts facts);
  // Of the region that holds the address, or the defaults.
  Facts find(const void* address) { return look_up(address, false); }
  Facts take(const void* address) { return look_up(address, true); }

 private:
  Facts look_up(const void* address, bool is_taken);

  Mutex mutex_;
  void* root_ = nullptr;  // of libc's tree
};

}  // namespace furrow::opencl
