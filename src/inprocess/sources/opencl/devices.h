#pragma once

#include "common/model/opencl.h"
#include "inprocess/sources/opencl/device_clock.h"
#include "inprocess/support/mutex.h"

namespace furrow::opencl {

struct Device {
  cl_device_id handle = nullptr;
  int32_t number = 0;

  Mutex clock_mutex;
  DeviceClock clock;
};

// It lasts for good. Null if its work is not for this source to record.
Device* device_of(cl_device_id handle);
// The same for a context's first device, to which its memory is charged.
Device* device_of(cl_context context);

}  // namespace furrow::opencl
