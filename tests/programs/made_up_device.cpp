// A source for a device that is not there, which tests the recorder's side with no runtime.
#include <dlfcn.h>
#include <rocprofiler-sdk-roctx/roctx.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <thread>

#include "common/model/recorder_link.h"

namespace {

using namespace furrow;

constexpr CallSpec kLaunch{Domain::kHip, 3, 's', "launch", "a function,s shift,r weight"};
constexpr CallSpec kLoad{Domain::kHsa, 1, 0, "load", "u bytes"};
constexpr uint64_t kStream = 0x5000;

const RecorderLink* recorder;

uint64_t now_ns() {
  return static_cast<uint64_t>(
      std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count());
}

uint64_t launch(uint64_t correlation, std::string_view symbol, uint64_t queue, int result = 0) {
  const std::array args = {uint64_t{0xf00}, static_cast<uint64_t>(-2),
                           std::bit_cast<uint64_t>(0.5)};
  recorder->begin_call(kLaunch, correlation, args.data());
  const uint64_t ticket =
      recorder->launch_kernel({{correlation, 0, queue, queue == 1 ? kStream : 0},
                               symbol,
                               correlation,
                               9,
                               {8, 4, 2},
                               {2, 2, 1},
                               16,
                               32});
  recorder->end_call(kLaunch, static_cast<uint64_t>(result));
  return ticket;
}

}  // namespace

int main() {
  recorder = reinterpret_cast<decltype(&furrow_recorder_link)>(
      dlsym(RTLD_DEFAULT, "furrow_recorder_link"))();
  recorder->describe_device({0, 3, 0xa9e47, "made up"});
  const uint64_t size = 4096;
  recorder->mark(kLoad, "a.co", &size);
  recorder->change_memory({MemoryAction::kAllocate, 0, 0x1000, 100, 0}, recorder->now());
  recorder->change_memory({MemoryAction::kAllocate, 0, 0x2000, 20, 0}, recorder->now());
  recorder->change_memory({MemoryAction::kFree, kHost, 0x1000, 0, 0}, recorder->now());

  roctxRangePush("solve");
  const uint64_t first = launch(1, "_Z4axpyPfi.kd", 1);
  const uint64_t overlapping = launch(2, "plain", 1);
  recorder->withdraw(launch(3, "refused", 1, -7));
  roctxRangePop();
  const uint64_t copy = recorder->launch_copy({{4, 0, 0, 0}, Transfer::kCopy, kHost, 0, 1 << 20});
  const uint64_t start = now_ns() + 1'000'000;
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  std::thread([=] {
    recorder->complete(first, start, start + 2'000'000);
    recorder->complete(overlapping, start + 1'000'000, start + 3'000'000);
    recorder->complete(copy, start, start + 500'000);
  }).join();

  roctxNameHipStream("compute", reinterpret_cast<const ihipStream_t*>(kStream));
  roctxNameHipDevice("left", 3);
  launch(5, "stuck", 2);
  launch(6, "behind", 2);
  std::printf("%lu\n", start);
  std::fflush(stdout);
  std::raise(SIGKILL);
}
