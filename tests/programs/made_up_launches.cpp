// What the simulated GPU's runtimes cannot give rocprofv3: RCCL and scratch, and marks at launches.
#include <dlfcn.h>
#include <rocprofiler-sdk-roctx/roctx.h>

#include <chrono>

#include "common/model/recorder_link.h"

namespace {

using namespace furrow;

constexpr CallSpec kLaunch{Domain::kHip, 0, 0, "hipLaunchKernel", ""};
constexpr CallSpec kReduce{Domain::kRccl, 0, 0, "ncclAllReduce", ""};

const RecorderLink* recorder;
uint64_t last_id = 0;

void launch() {
  const uint64_t id = ++last_id;
  recorder->begin_call(kLaunch, id, nullptr);
  const uint64_t ticket =
      recorder->launch_kernel({{id, 0, 1, 0}, "plain", id, 1, {1, 1, 1}, {1, 1, 1}, 0, 0});
  recorder->end_call(kLaunch, 0);
  const auto now =
      static_cast<uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());
  recorder->complete(ticket, now, now);
}

}  // namespace

int main() {
  recorder = reinterpret_cast<decltype(&furrow_recorder_link)>(
      dlsym(RTLD_DEFAULT, "furrow_recorder_link"))();
  recorder->begin_call(kReduce, ++last_id, nullptr);
  recorder->end_call(kReduce, 0);
  recorder->change_memory({MemoryAction::kAllocateScratch, 0, 0x1000, 64, ++last_id},
                          recorder->now());
  recorder->change_memory({MemoryAction::kFreeScratch, 0, 0x1000, 64, 0}, recorder->now());

  launch();
  roctxMark("first");
  launch();
  roctxRangePush("range");
  launch();
  roctxMark("inner");
  launch();
  launch();
  roctxRangePop();
  launch();
}
