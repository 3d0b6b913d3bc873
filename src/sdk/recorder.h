// The SDK's way to the recorder, which is in the preloaded library.
#pragma once

#include "model/recorder_link.h"

namespace furrow::sdk {

inline constinit const RecorderLink* found_recorder = nullptr;

// Null unless the process is being recorded. It is known by the time that a runtime is attached.
inline const RecorderLink* recorder() { return found_recorder; }

inline bool is_recorded(Domain domain) {
  return recorder() != nullptr && recorder()->records(domain);
}

}  // namespace furrow::sdk
