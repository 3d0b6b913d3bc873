// Why an event is not wanted, if it is not.
#pragma once

#include <optional>

#include "model/notices.h"
#include "probe/gate.h"
#include "probe/pause.h"
#include "probe/selection.h"

namespace furrow::probe {

// Whatever its name.
inline std::optional<Notice> refusal_for_now(uint32_t listeners, uint32_t tid) {
  if ((listeners & gate::kPauses) != 0 && is_paused(tid)) return Notice::kPaused;
  if ((listeners & gate::kSelection) != 0 && !selection::is_in_time_window()) {
    return Notice::kOutsideWindow;
  }
  return std::nullopt;
}

inline std::optional<Notice> refusal_by(selection::Verdict verdict) {
  if (verdict == selection::Verdict::kExcluded) return Notice::kExcluded;
  if (!selection::is_capturing()) return Notice::kOutsideCapture;
  return std::nullopt;
}

}  // namespace furrow::probe
