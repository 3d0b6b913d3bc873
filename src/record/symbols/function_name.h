#pragma once

#include <string>
#include <string_view>

namespace furrow::symbols {

// A symbol of C, C++, Rust or Fortran as its author would say it: demangled, with no parameters or
// return type. A clone, a cold part or an outlined OpenMP body has the name of its function.
std::string function_name(std::string_view symbol);

// Whether the symbol holds the function's namespace, class or module.
bool is_mangled(std::string_view symbol);

bool is_rusts(std::string_view symbol);

// Whether a compiler made the function from an OpenMP construct.
bool is_outlined(std::string_view symbol);

}  // namespace furrow::symbols
