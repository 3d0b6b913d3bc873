#include "record/launch/installation.h"

#include "common/model/amd_runtimes.h"

namespace furrow::launch {

std::filesystem::path install_prefix() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

std::filesystem::path preload_library() { return install_prefix() / FURROW_PRELOAD_LIBRARY; }
std::filesystem::path amd_trampoline_library() {
  return preload_library().replace_filename(kTrampolineLibrary);
}
std::filesystem::path roctx_libraries() { return install_prefix() / FURROW_ROCTX_DIR; }
std::filesystem::path python_path() { return rocm_path() / "lib/python"; }
std::filesystem::path fortran_module() { return rocm_path() / "include/roctx.f90"; }
std::filesystem::path rocm_path() { return install_prefix() / FURROW_ROCM_DIR; }

}  // namespace furrow::launch
