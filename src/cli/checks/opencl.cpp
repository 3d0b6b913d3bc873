// Drivers are asked in a process of their own, since one can crash or hang.
#include "common/model/opencl.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <thread>

#include "base/error.h"
#include "cli/checks/checks.h"
#include "record/launch/helper.h"

namespace furrow::cli {
namespace {

using namespace opencl;

constexpr const char* kLoader = "libOpenCL.so.1";
constexpr std::chrono::seconds kTimeout(10);

// How messages start. The last is the trouble that there was, if any.
constexpr std::string_view kDeviceLine = "  device ";
constexpr std::string_view kLastLine = "\n";

template <typename Handle, typename Function, typename... First>
std::vector<Handle> list(Function function, First... first) {
  cl_uint count = 0;
  if (function(first..., 0, nullptr, &count) != kSuccess) return {};
  std::vector<Handle> handles(count);
  if (function(first..., count, handles.data(), nullptr) != kSuccess) return {};
  return handles;
}

template <typename Function, typename Handle>
std::string text_of(Function function, Handle handle, cl_uint question) {
  std::array<char, 1024> text{};
  function(handle, question, text.size() - 1, text.data(), nullptr);
  return text.data();
}

Dispatch functions_of_loader() {
  void* loader = dlopen(kLoader, RTLD_LAZY);
  Dispatch table{};
  const auto find = [loader]<typename Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(loader, name));
    if (function == nullptr) throw Error("{} has no {}", kLoader, name);
  };
  find(table.clGetPlatformIDs, "clGetPlatformIDs");
  find(table.clGetPlatformInfo, "clGetPlatformInfo");
  find(table.clGetDeviceIDs, "clGetDeviceIDs");
  find(table.clGetDeviceInfo, "clGetDeviceInfo");
  return table;
}

const char* recorded_on(const Dispatch& cl, cl_device_id device, std::string_view platform) {
  if (platform == kPlatformOnHsa) return "kernels, copies and allocations, through HSA";
  cl_ulong flags = 0;
  cl.clGetDeviceInfo(device, kDeviceQueueProperties, sizeof flags, &flags, nullptr);
  return (flags & kQueueProfilingEnable) != 0 ? "kernels, copies and allocations"
                                              : "allocations alone, since it cannot be profiled";
}

// A line for the loader, and for each platform and device.
void take_stock(const launch::Channel& channel) {
  const auto path = path_of_library(kLoader);
  if (!path) return;
  channel.send(*path + ": OpenCL's calls");
  const Dispatch cl = functions_of_loader();
  for (cl_platform_id platform : list<cl_platform_id>(cl.clGetPlatformIDs)) {
    const std::string name = text_of(cl.clGetPlatformInfo, platform, kPlatformName);
    const std::string version = text_of(cl.clGetPlatformInfo, platform, kPlatformVersion);
    channel.send(
        fmt::format("{}, {}", name, version.substr(0, version.find(' ', sizeof "OpenCL"))));
    size_t number = 0;
    for (cl_device_id device : list<cl_device_id>(cl.clGetDeviceIDs, platform, kDeviceTypeAll)) {
      channel.send(fmt::format("{}{} ({}): {}", kDeviceLine, number++,
                               text_of(cl.clGetDeviceInfo, device, kDeviceName),
                               recorded_on(cl, device, name)));
    }
  }
}

// It does not wait for one that it kills, which may be stuck in the kernel.
std::string trouble_of(pid_t child) {
  const auto deadline = std::chrono::steady_clock::now() + kTimeout;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() > deadline) {
      kill(child, SIGKILL);
      return fmt::format("gave no answer in {} s", kTimeout.count());
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  if (WIFSIGNALED(status)) return fmt::format("crashed ({})", strsignal(WTERMSIG(status)));
  return status == 0 ? "" : fmt::format("ended its process with status {}", WEXITSTATUS(status));
}

void watch_over_stocktaking(launch::Channel& channel) {
  const pid_t child = fork();
  if (child < 0) throw Error("cannot ask OpenCL's drivers: {}", reason());
  if (child == 0) {
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    return take_stock(channel);
  }
  channel.send(std::string(kLastLine) + trouble_of(child));
}

}  // namespace

Finding check_opencl() {
  launch::Helper helper("opencl-check", {}, watch_over_stocktaking);
  std::vector<std::string> found;
  while (const auto line = helper.channel().receive(true)) {
    if (*line == kLastLine) break;
    if (line->starts_with(kLastLine)) {
      return {false,
              fmt::format("a driver {}, as it will in programs; see /etc/OpenCL/vendors",
                          line->substr(kLastLine.size())),
              found};
    }
    found.push_back(*line);
  }
  if (found.empty()) return {true, fmt::format("no OpenCL here: there is no {}", kLoader)};
  if (std::ranges::any_of(found, [](const auto& line) { return line.starts_with(kDeviceLine); }))
    return {true, "OpenCL will be recorded", found};
  return {true, "no OpenCL device here; pocl-opencl-icd, in Debian, makes one of the CPU", found};
}

}  // namespace furrow::cli
