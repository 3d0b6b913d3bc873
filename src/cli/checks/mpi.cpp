#include <fmt/core.h>

#include <array>

#include "cli/checks/checks.h"
#include "common/model/mpi_libraries.h"

namespace furrow::cli {

Finding check_mpi() {
  std::vector<std::string> found;
  for (const mpi::KnownLibrary& known : mpi::kKnownLibraries) {
    if (const auto path = path_of_library(known.soname))
      found.push_back(fmt::format("{}: {}", *path, known.title));
  }
  if (found.empty())
    return {true,
            "no MPI on the loader's path; a program's own Open MPI or MPICH will be recorded"};
  return {true, "calls, messages and collectives will be recorded", found};
}

}  // namespace furrow::cli
