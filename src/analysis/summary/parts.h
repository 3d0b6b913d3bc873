// A framework's trace has kernels, operators, calls of a runtime, and every call of Python's. In
// one table the most numerous would hide the rest, so each gets its own.
#pragma once

#include <cstdint>
#include <vector>

namespace furrow::analysis {

struct Row;

struct Part {
  enum class Of : uint8_t {
    kDeviceWork,
    kOperators,  // with the ranges that have no other part
    kRanges,     // those alone, where there are no operators
    kCalls,
    kFunctions,
    kFunctionsAside,  // only on threads that have nothing else, such as a progress bar's
  };

  Of of;
  std::vector<const Row*> rows{};
  uint64_t self_ns = 0;
};

// Takes a summary's own rows, and keeps their order. None if there are no operators and no work of
// devices.
std::vector<Part> parts_of(const std::vector<const Row*>& rows);

}  // namespace furrow::analysis
