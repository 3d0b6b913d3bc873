// Turns CUPTI's buffers of activity into reports of work, on whichever thread delivers them.
#pragma once

#include "common/discovery/cupti_abi.h"

namespace furrow::cuda {

// What it means that a record has no end.
enum class Endless : uint8_t {
  kDropped,     // CUPTI had no room on the device for its times
  kUnfinished,  // the process is exiting
  kUnreported,  // Furrow is leaving CUPTI to the program
};

Result enable_activity();
void disable_activity();
void take_endless_as(Endless meaning);
void count_dropped_records();

bool has_lent_buffers();
uint64_t buffers_delivered();

}  // namespace furrow::cuda
