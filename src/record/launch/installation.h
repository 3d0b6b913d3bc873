// Where Furrow's other files are. Found from the running program, so the prefix can be moved.
#pragma once

#include <filesystem>

namespace furrow::launch {

std::filesystem::path install_prefix();
std::filesystem::path preload_library();
std::filesystem::path amd_trampoline_library();
std::filesystem::path rocm_path();
std::filesystem::path roctx_libraries();  // a folder with no others
std::filesystem::path python_path();
std::filesystem::path fortran_module();

}  // namespace furrow::launch
