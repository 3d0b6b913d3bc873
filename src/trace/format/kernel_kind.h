// The kind of a kernel, which only its name tells. It is found once, when a trace is written, and
// is stored as the Detail of the kernel's operation.
#pragma once

#include <string_view>

#include "common/model/role.h"

namespace furrow::trace {

// The name may be mangled. Detail::kNone if it is of no known kind.
Detail kind_of_kernel(std::string_view name);

// As in "matrix product". "other" for a Detail that is no kind of kernel.
std::string_view word_for_kernels(Detail kind);

}  // namespace furrow::trace
