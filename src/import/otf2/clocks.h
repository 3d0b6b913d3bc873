// EZTrace counts each rank's time from that rank's own start, and stores no offsets.
//
// No rank leaves a barrier before all have entered it. So each of the world's barriers bounds how
// far a rank's clock can be from rank 0's. A clock is moved only if that proves it wrong.
#pragma once

#include "import/otf2/archive.h"
#include "import/otf2/definitions.h"

namespace furrow::import::otf2 {

// What to add to the times of each rank that needs it. It reads the ranks' events once more.
Table<Time> clock_shifts(const Archive& archive, const Definitions& definitions,
                         Recording& recording);

}  // namespace furrow::import::otf2
