#include <fmt/core.h>

#include <array>
#include <memory>

#include "cli/commands.h"
#include "record/launch/installation.h"

namespace furrow::cli {
namespace {

struct Place {
  const char* flag;
  const char* purpose;
  std::filesystem::path (*find)();
};

constexpr std::array kPlaces = {
    Place{"--rocm-path", "The folder that is laid out like ROCm, for ROCM_PATH", launch::rocm_path},
    Place{"--prefix", "The folder that Furrow is installed in", launch::install_prefix},
    Place{"--python-path", "The folder of the Python package roctx, for PYTHONPATH",
          launch::python_path},
    Place{"--fortran-module", "The source of the Fortran module roctx", launch::fortran_module},
};

}  // namespace

Action define_config(CLI::App& app) {
  for (const Place& place : kPlaces) app.add_flag(place.flag, place.purpose);
  return [&app] {
    const bool show_all = app.parse_order().empty();
    for (const Place& place : kPlaces) {
      if (show_all) {
        fmt::print("{:<17} {}\n", place.flag, place.find().string());
      } else if (app.count(place.flag) != 0) {
        fmt::print("{}\n", place.find().string());
      }
    }
    return 0;
  };
}

}  // namespace furrow::cli
