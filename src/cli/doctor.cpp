#include <fmt/format.h>

#include <array>
#include <cstdlib>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/checks/checks.h"
#include "cli/commands.h"
#include "output/export/formats.h"
#include "record/collector/calibration.h"
#include "record/collector/session_folder.h"
#include "record/launch/environment.h"
#include "record/launch/installation.h"

namespace furrow::cli {
namespace {

namespace fs = std::filesystem;

Finding check_installation() {
  launch::traced_environment("", {}, "", {});
  return {true, launch::install_prefix().string()};
}

Finding check_environment() {
  const std::vector<std::string> obstacles = launch::obstacles_in_environment({});
  if (obstacles.empty())
    return {true, "no variable keeps NVTX, ITT, OpenMP, CUDA or AMD's runtimes from Furrow"};
  return {false, fmt::format("{}", fmt::join(obstacles, ". "))};
}

Finding check_clock() {
  if (collector::best_clock() == ring::ClockKind::kCounter) return {true, "the CPU's counter"};
  return {false, "the CPU's counter is not steady here; events use clock_gettime, and cost more"};
}

Finding check_shared_memory() {
  constexpr uint64_t kComfortableBytes = 32 * ring::kDefaultRingBytes;
  const collector::SessionFolder trial(ring::Settings{});
  const uint64_t free = fs::space(trial.path()).available;
  const std::string text =
      fmt::format("{} free in {}", readable_bytes(free), collector::shared_memory_root().string());
  if (free >= kComfortableBytes) return {true, text};
  return {false, text + "; rings will be small. FURROW_SHM_DIR names another folder"};
}

Finding check_leftovers() {
  std::vector<std::string> command = {"rm", "-r"};
  std::string ways;
  collector::finish_removals();
  for (const collector::FoundSession& session : collector::find_sessions()) {
    if (session.is_live) continue;
    if (session.wrote(session.stream)) {
      const std::string way =
          shell_command({"furrow", "recover", session.stream.parent_path()}) + "; ";
      if (ways.find(way) == std::string::npos) ways += way;
    } else {
      command.push_back(session.path);
    }
  }
  if (command.size() > 2) ways += shell_command(command) + "; ";
  if (ways.empty()) return {true, "none"};
  return {false, "killed recordings still hold shared memory; free it with: " +
                     ways.substr(0, ways.size() - 2)};
}

Finding check_roctx() {
  const fs::path header = launch::rocm_path() / "include/rocprofiler-sdk-roctx/roctx.h";
  if (fs::exists(header)) return {true, "headers and libraries in " + launch::rocm_path().string()};
  return {false, header.string() + " is missing; install Furrow again"};
}

Finding check_openmp() {
  std::vector<std::string> found;
  for (const char* runtime : {"libgomp.so.1", "libomp.so.5", "libiomp5.so"}) {
    if (const auto path = path_of_library(runtime)) found.push_back(*path);
  }
  return {true, "a program's own runtime will be recorded, GCC's or LLVM's", found};
}

// Only one format of `export` needs such a library.
template <std::string (*kDescribe)()>
Finding check_exporter() {
  try {
    return {true, kDescribe()};
  } catch (const Error& error) {
    return {false, error.what()};
  }
}

struct Check {
  const char* name;
  Finding (*run)();
};

constexpr std::array kChecks = {
    Check{"install", check_installation},
    Check{"environment", check_environment},
    Check{"clock", check_clock},
    Check{"shared memory", check_shared_memory},
    Check{"leftovers", check_leftovers},
    Check{"sampling", check_sampling},
    Check{"roctx", check_roctx},
    Check{"amd", check_amd},
    Check{"cuda", check_cuda},
    Check{"opencl", check_opencl},
    Check{"openmp", check_openmp},
    Check{"mpi", check_mpi},
    Check{"otf2", check_exporter<output::otf2_library>},
    Check{"parquet", check_exporter<output::parquet_library>},
};

int run_doctor() {
  int status = 0;
  for (const Check& check : kChecks) {
    const auto show = [&](std::string_view verdict, std::string_view text) {
      fmt::print("{:<5} {:<14} {}\n", verdict, check.name, printable(to_utf8(text)));
    };
    try {
      const Finding finding = check.run();
      show(finding.is_fine ? "ok" : "note", finding.text);
      for (const std::string& detail : finding.details)
        fmt::print("{:<22} {}\n", "", printable(to_utf8(detail)));
    } catch (const Error& error) {
      show("FAIL", error.what());
      status = 1;
    }
  }
  return status;
}

}  // namespace

Action define_doctor(CLI::App& /*app*/) { return run_doctor; }

}  // namespace furrow::cli
