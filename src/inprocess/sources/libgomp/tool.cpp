#include "inprocess/sources/libgomp/tool.h"

#include <string_view>

#include "common/model/sdk_link.h"
#include "inprocess/support/mutex.h"

namespace furrow::libgomp {
namespace {

ompt_set_result_t set_callback(ompt_callbacks_t event, ompt_callback_t function) {
#define FURROW_GOMP_SET(name, coverage, ...) \
  case ompt_callback_##name: tool.name.set(function); return ompt_set_##coverage;
  switch (event) {
    FURROW_GOMP_CALLBACKS(FURROW_GOMP_SET)
    default: return ompt_set_never;
  }
#undef FURROW_GOMP_SET
}

ompt_interface_fn_t look_up(const char* name) {
  if (std::string_view(name) != "ompt_set_callback") return inquiry_function(name);
  return reinterpret_cast<ompt_interface_fn_t>(set_callback);
}

}  // namespace

bool start_tool() {
  static constinit Mutex starting;
  static constinit std::atomic<bool> has_started{false};
  [[gnu::tls_model("initial-exec")]] static constinit thread_local bool is_starter = false;
  if (has_started) return true;
  if (is_starter) return false;

  if (starting.lock_within(kToolStartTimeoutSeconds)) {
    is_starter = true;
    if (ompt_start_tool_result_t* found = has_started ? nullptr : find_tool())
      found->initialize(look_up, 0, &found->tool_data);
    is_starter = false;
    has_started = true;
    starting.unlock();
  }
  has_started = true;
  return true;
}

}  // namespace furrow::libgomp
