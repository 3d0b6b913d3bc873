#include "launch/outer_recording.h"

#include <cstdlib>

#include "base/error.h"
#include "collector/session_folder.h"

namespace furrow::launch {
namespace {

void remark(ring::Control& control, std::string_view detail) {
  const uint32_t claimed = control.remarks_claimed++;
  if (claimed >= control.remarks.size()) {
    ++control.counts[index_of(Notice::kNotFollowed)];
    return;
  }
  ring::Remark& slot = control.remarks[claimed];
  slot.notice = Notice::kNotFollowed;
  detail.copy(slot.detail.data(), slot.detail.size() - 1);
  slot.ready.store(1, std::memory_order_release);
}

}  // namespace

void tell_outer_recording(std::string_view what) {
  const char* outer = std::getenv(ring::kSessionVariable);
  if (outer == nullptr) return;
  try {
    remark(collector::SessionFolder(std::filesystem::path(outer)).control(), what);
  } catch (const Error&) {
    return;  // that recording has ended
  }
}

}  // namespace furrow::launch
