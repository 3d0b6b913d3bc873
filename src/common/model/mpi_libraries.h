#pragma once

#include <array>

namespace furrow::mpi {

struct KnownLibrary {
  const char* soname;
  bool is_open_mpi;  // or it has MPICH's ABI
  const char* title;
};

// In the order in which they are tried.
inline constexpr std::array kKnownLibraries = {
    KnownLibrary{"libmpi.so.40", true, "Open MPI"},
    KnownLibrary{"libmpi.so.12", false, "MPICH, or a library with its ABI"},
    KnownLibrary{"libmpich.so.12", false, "MPICH"},
    KnownLibrary{"libmpi_cray.so.12", false, "Cray MPICH"},
};

}  // namespace furrow::mpi
