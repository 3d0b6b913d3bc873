#pragma once

#include <array>

namespace furrow {

// Runtimes that have both OMPT and libgomp's entry points, in order of preference.
inline constexpr std::array kLibompNames = {"libomp.so.5", "libomp.so", "libiomp5.so"};

}  // namespace furrow
