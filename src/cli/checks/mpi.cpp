#include <fmt/core.h>

#include <array>

#include "cli/checks/checks.h"

namespace furrow::cli {

Finding check_mpi() {
  struct Known {
    const char* library;
    const char* family;
  };
  constexpr std::array kKnown = {
      Known{"libmpi.so.40", "Open MPI"},
      Known{"libmpich.so.12", "MPICH"},
      Known{"libmpi.so.12", "MPICH, or a library with its ABI"},
      Known{"libmpi_cray.so.12", "Cray MPICH"},
  };
  std::vector<std::string> found;
  for (const Known& known : kKnown) {
    if (const auto path = path_of_library(known.library))
      found.push_back(fmt::format("{}: {}", *path, known.family));
  }
  if (found.empty())
    return {true,
            "no MPI on the loader's path; a program's own Open MPI or MPICH will be recorded"};
  return {true, "calls, messages and collectives will be recorded", found};
}

}  // namespace furrow::cli
