#pragma once

#include "ring/producer.h"

namespace furrow::probe {

// Makes a ring in the session's folder and tells the collector. On failure the result has no
// header. `rings_so_far` is how many this process has already.
ring::Producer create_ring(uint32_t process, uint32_t rings_so_far, bool keep_from_children);

}  // namespace furrow::probe
