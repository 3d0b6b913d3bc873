#pragma once

#include <string>
#include <string_view>

namespace furrow::trace {

// A symbol as its author would say it: demangled, with no parameters or return type, and without
// the suffix that a compiler gives to a clone or an outlined OpenMP body.
std::string function_name(std::string_view symbol);

// Demangled with its parameters, as vendors' tools show kernels.
std::string kernel_name(std::string_view symbol);

}  // namespace furrow::trace
