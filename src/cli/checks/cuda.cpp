#include <dlfcn.h>
#include <fmt/format.h>

#include "cli/checks/checks.h"
#include "common/discovery/cupti.h"
#include "common/model/cuda.h"
#include "record/launch/installation.h"

namespace furrow::cli {
namespace {

template <typename... Args>
bool driver_answers(void* driver, const char* function, Args... args) {
  auto* call = reinterpret_cast<int (*)(Args...)>(dlsym(driver, function));
  return call != nullptr && call(args...) == 0;
}

std::vector<std::string> cuda_devices(void* driver) {
  unsetenv(kCudaInjectionVariable);  // or the driver would start the tool that it names
  int count = 0;
  if (!driver_answers(driver, "cuInit", 0U) || !driver_answers(driver, "cuDeviceGetCount", &count))
    return {};
  std::vector<std::string> lines;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    int device = 0;
    std::array<char, 256> name{};
    if (driver_answers(driver, "cuDeviceGet", &device, ordinal))
      driver_answers(driver, "cuDeviceGetName", name.data(), int{name.size() - 1}, device);
    lines.push_back(fmt::format("device {}: {}", ordinal, name.data()));
  }
  return lines;
}

}  // namespace

Finding check_cuda() {
  const std::filesystem::path library = launch::preload_library().replace_filename(kCudaLibrary);
  if (!exists(library))
    return {false,
            library.string() + " is missing, so CUDA cannot be recorded; install Furrow again"};
  void* driver = dlopen(cuda::kDriverLibrary, RTLD_LAZY);
  const uint32_t version = cuda::version_of_driver(driver);
  if (version == 0)
    return {true, fmt::format("no NVIDIA GPU here: there is no working {}", cuda::kDriverLibrary)};

  cuda::Text name;
  cuda::add_driver_name(name, version);
  std::vector<std::string> found = {fmt::format(
      "{}: the driver, for {}", path_of_library(cuda::kDriverLibrary).value(), name.view())};
  const std::vector<std::string> devices = cuda_devices(driver);
  if (devices.empty()) return {true, "no NVIDIA GPU here: the driver finds none", found};
  found.insert(found.end(), devices.begin(), devices.end());

  cuda::Cupti cupti;
  if (cuda::Text problem; !cupti.load(version, problem)) {
    return {false,
            fmt::format("CUDA is recorded only in programs that bring their own CUPTI, because {}",
                        problem.view()),
            found};
  }
  name.clear();
  cuda::add_cupti_name(name, cupti.version);
  found.push_back(fmt::format("{}: {}, for programs that bring none", cupti.path, name.view()));
  return {true, "CUDA's and NCCL's calls, kernels, copies and allocations will be recorded", found};
}

}  // namespace furrow::cli
