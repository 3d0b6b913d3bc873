// The thread that asks CUPTI for its buffers. CUPTI's own timer delivers only full ones.
#pragma once

#include "inprocess/sources/cuda/activity.h"

namespace furrow::cuda {

bool start_flusher();
// Once there is work, and so the driver has finished starting.
void begin_flushing();
// On the calling thread.
void flush_finished_work();
// Has everything delivered, finished or not. It gives up if CUPTI makes no progress.
void stop_flusher(Endless meaning);

// CUPTI's threads are not in a forked child, where a flush would wait for them for ever.
bool is_forked_child();

}  // namespace furrow::cuda
