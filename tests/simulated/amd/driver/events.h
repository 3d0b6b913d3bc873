// Events, on which the host's threads sleep until a signal changes.
#pragma once

#include <cstdint>

namespace bed {

// What an interrupt from the GPU does.
void raise_event(uint32_t id);

}  // namespace bed
