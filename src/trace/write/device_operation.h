#pragma once

#include <string_view>

#include "trace/write/stored_operation.h"

namespace furrow::trace {

// Of a kernel, or of the copy or change of memory with that name in kMemoryOperations.
StoredOperation device_operation(Domain domain, std::string_view name);

}  // namespace furrow::trace
