// What `furrow doctor` finds out about the runtimes, each of which has a file here.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace furrow::cli {

// A check that throws an Error has found something that stops all recording.
struct Finding {
  bool is_fine;
  std::string text;
  std::vector<std::string> details{};  // a line for each runtime and device
};

// The file that the loader finds under that name, which it loads.
std::optional<std::string> path_of_library(const std::string& name);

Finding check_sampling();
Finding check_amd();
Finding check_mpi();
Finding check_cuda();
Finding check_opencl();

}  // namespace furrow::cli
