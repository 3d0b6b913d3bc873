// Tracy, through its calls for zones that are named at run time.
#include <rocprofiler-sdk-roctx/roctx.h>
#include <tracy/TracyC.h>
#include <unistd.h>

#include <array>
#include <cstring>

namespace {

thread_local std::array<TracyCZoneCtx, 8> zones;
thread_local size_t depth = 0;

// With nobody connected Tracy's queue only grows, and the figure would be that of page faults.
[[gnu::constructor]] void wait_for_capture() {
  while (___tracy_connected() == 0) usleep(1000);
}

}  // namespace

int roctxRangePushA(const char* message) {
  const uint64_t place =
      ___tracy_alloc_srcloc_name(0, "", 0, "", 0, message, std::strlen(message), 0);
  zones[depth] = ___tracy_emit_zone_begin_alloc(place, 1);
  return static_cast<int>(depth++);
}

int roctxRangePop() {
  ___tracy_emit_zone_end(zones[--depth]);
  return static_cast<int>(depth);
}
