// What PyTorch's operators are in the terms of those who write the Python.
#pragma once

#include <string_view>

namespace furrow::trace {

// Why the operator waits for a device, and how to avoid that. Empty if it is not known.
std::string_view advice_on_waiting_in(std::string_view name);

}  // namespace furrow::trace
