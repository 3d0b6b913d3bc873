// This source's way to the recorder, which is in the preloaded library.
#pragma once

#include <atomic>

#include "common/model/recorder_link.h"

// Not by dlsym, which waits for any dlopen.
#pragma weak furrow_recorder_link

namespace furrow::amd {

inline constinit std::atomic<const RecorderLink*> found_recorder{nullptr};

inline void find_recorder() {
  if (&furrow_recorder_link != nullptr) found_recorder = furrow_recorder_link();
}

// Null unless the process is being recorded. It is known by the time that a runtime is attached.
inline const RecorderLink* recorder() { return found_recorder.load(std::memory_order_acquire); }

inline bool is_recorded(Domain domain) {
  return recorder() != nullptr && recorder()->records(domain);
}

}  // namespace furrow::amd
