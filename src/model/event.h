#pragma once

#include <cstddef>
#include <cstdint>

namespace furrow {

// A reading of the recording's clock, in that clock's own unit.
using Ticks = uint64_t;

// The values of Shape and ArgType are stored in traces.
enum class Shape : uint8_t {
  kRange = 0,  // ends on the thread where it began, innermost first
  kSpan = 1,   // may overlap others and end on any thread; matched by id
  kMark = 2,   // an instant
};

enum class ArgType : uint8_t {
  kUnsigned = 0,
  kSigned = 1,
  kAddress = 2,
  kLink = 3,  // unsigned; events of one process with the same value follow from one another
};

// Longer names are cut, and counted.
inline constexpr size_t kMaxNameBytes = 4096;

}  // namespace furrow
