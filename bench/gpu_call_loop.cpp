// Makes a cheap call of HSA or HIP, with three arguments, as fast as it can.
#include <cstdlib>

#include "timed_loop.h"

#ifdef BENCH_HIP
#include <hip/hip_runtime_api.h>

static bool start() { return hipInit(0) == hipSuccess; }

static bool call() {
  int size = 0;
  return hipDeviceGetAttribute(&size, hipDeviceAttributeWarpSize, 0) == hipSuccess;
}
#else
#include <hsa/hsa.h>

static hsa_agent_t last_agent;

static bool start() {
  const auto keep = [](hsa_agent_t agent, void* /*data*/) {
    last_agent = agent;
    return HSA_STATUS_SUCCESS;
  };
  return hsa_init() == HSA_STATUS_SUCCESS &&
         hsa_iterate_agents(keep, nullptr) == HSA_STATUS_SUCCESS;
}

static bool call() {
  uint32_t size = 0;
  return hsa_agent_get_info(last_agent, HSA_AGENT_INFO_WAVEFRONT_SIZE, &size) == HSA_STATUS_SUCCESS;
}
#endif

int main(int argc, char** argv) {
  if (!start() || !call()) return 1;
  return time_loop(argc, argv, [](const std::string& /*names*/, uint64_t steps) {
    for (uint64_t left = steps * kRangesPerStep; left > 0; --left)
      if (!call()) std::abort();
  });
}
