// What the parts of the CUDA source share. The first two are set before CUPTI can call any of them.
#pragma once

#include "common/discovery/cupti.h"
#include "common/model/recorder_link.h"

namespace furrow::cuda {

inline constinit const RecorderLink* recorder = nullptr;
inline constinit Cupti cupti;

inline bool succeeds(Result result) { return result == Result::kSuccess; }

// Warns the user. Both are parts of one sentence.
inline int32_t id_of(uint32_t device) {
  return recorder->device_id(Domain::kCuda, static_cast<int32_t>(device));
}

inline void give_up_on(std::string_view what, std::string_view because) {
  recorder->remark(Notice::kNotFollowed, (Text() << what << ", because " << because).view());
}

}  // namespace furrow::cuda
