#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>

#include "cli/checks/checks.h"
#include "common/discovery/topology.h"
#include "common/model/amd_runtimes.h"
#include "record/launch/installation.h"

namespace furrow::cli {
namespace {

namespace fs = std::filesystem;

struct AmdRuntime {
  const char* library;
  const char* recorded;
};

constexpr std::array kAmdRuntimes = {
    AmdRuntime{kHsaLibrary, "HSA's calls, kernels, copies and allocations"},
    AmdRuntime{kHipLibrary, "HIP's calls"},
    AmdRuntime{kRcclLibrary, "RCCL's calls"},
};

std::optional<std::string> path_of(const AmdRuntime& runtime) {
  constexpr int kNewestSoname = 9;
  const char* named = std::getenv("ROCM_PATH");
  const fs::path rocm = named != nullptr ? named : "/opt/rocm";
  for (int soname = kNewestSoname; soname > 0; --soname) {
    const std::string name = fmt::format("{}.so.{}", runtime.library, soname);
    if (auto path = path_of_library(name)) return path;
    if (access((rocm / "lib" / name).c_str(), R_OK) == 0) return rocm / "lib" / name;
  }
  return std::nullopt;
}

std::vector<std::string> amd_runtimes_and_devices() {
  std::vector<std::string> lines;
  for (const AmdRuntime& runtime : kAmdRuntimes) {
    if (const auto path = path_of(runtime))
      lines.push_back(fmt::format("{}: {}", *path, runtime.recorded));
  }
  for (const auto& agent : amd::read_topology("")) {
    if (agent->info.type != ROCPROFILER_AGENT_TYPE_GPU) continue;
    lines.push_back(fmt::format("device {}: {}", agent->info.logical_node_type_id, agent->name));
  }
  return lines;
}

}  // namespace

Finding check_amd() {
  for (const fs::path& library :
       {launch::amd_trampoline_library(), launch::rocm_path() / "lib/librocprofiler-sdk.so.0"}) {
    if (fs::exists(library)) continue;
    return {false, library.string() +
                       " is missing, so AMD's runtimes cannot be recorded; install Furrow again"};
  }
  const std::vector<std::string> found = amd_runtimes_and_devices();
  constexpr const char* kDriver = "/dev/kfd";
  if (access(kDriver, R_OK | W_OK) == 0) return {true, "HSA, HIP and RCCL will be recorded", found};
  if (errno == ENOENT)
    return {true, fmt::format("no AMD GPU here: there is no {}", kDriver), found};
  return {false,
          fmt::format("cannot open {}, so programs will find no AMD GPU; join its group", kDriver),
          found};
}

}  // namespace furrow::cli
