#pragma once

#include <string>
#include <string_view>

namespace furrow::trace {

// Demangled with its parameters, as vendors' tools show kernels.
std::string kernel_name(std::string_view symbol);

}  // namespace furrow::trace
