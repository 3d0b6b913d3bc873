// The steps of range_loop.cpp with literal names, built once for each way to annotate them.
#include <unistd.h>

#include "timed_loop.h"

#if defined(BENCH_TRACY)
#include <tracy/Tracy.hpp>
#define RANGE(name, id) ZoneScopedN(name)

#elif defined(BENCH_NVTX_TEXT)
#include <nvtx3/nvToolsExt.h>
struct Range {
  explicit Range(const char* name) { nvtxRangePushA(name); }
  ~Range() { nvtxRangePop(); }
};
#define RANGE(name, id) const Range range##id(name)

#elif defined(BENCH_ITT_HANDLES)
#include <ittnotify.h>
static __itt_domain* const domain = __itt_domain_create("bench");
struct Range {
  explicit Range(__itt_string_handle* name) {
    __itt_task_begin(domain, __itt_null, __itt_null, name);
  }
  ~Range() { __itt_task_end(domain); }
};
#define RANGE(name, id)                                                            \
  static __itt_string_handle* const handle##id = __itt_string_handle_create(name); \
  const Range range##id(handle##id)

#else
#include <furrow/instrumentation.h>
#define RANGE(name, id) FURROW_TRACE_SCOPE(name, id)
#endif

// The barrier stands for the work, so that nothing is moved out of the loop.
#define PART(name, id)             \
  {                                \
    RANGE(name, id);               \
    asm volatile("" ::: "memory"); \
  }

static void run(const std::string& /*names*/, uint64_t steps) {
  for (uint64_t step = 0; step < steps; ++step) {
    RANGE("step", 0);
    PART("Neighbor search", 1)
    PART("Force", 2)
    PART("PME mesh", 3)
    PART("PME spread", 4)
    PART("PME 3D-FFT", 5)
    PART("PME solve", 6)
    PART("PME gather", 7)
    PART("NB X/F buffer ops.", 8)
    PART("Listed forces", 9)
    PART("Update", 10)
    PART("Constraints", 11)
    PART("Comm. energies", 12)
    PART("Write traj.", 13)
    PART("Wait GPU", 14)
    PART("Rest", 15)
  }
}

int main(int argc, char** argv) {
#if defined(BENCH_TRACY)
  while (!TracyIsConnected) usleep(1000);
#endif
  return time_loop(argc, argv, run);
}
