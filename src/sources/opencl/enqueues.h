// Which calls launch kernels and copies, and what their arguments say of the work.
#pragma once

#include "model/opencl.h"

namespace furrow::opencl {

void watch_enqueues(Dispatch& table);

}  // namespace furrow::opencl
