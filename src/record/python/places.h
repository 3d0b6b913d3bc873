#pragma once

#include <set>
#include <string>
#include <string_view>

#include "trace/format/place.h"

namespace furrow::python {

// Holds each place once, for all processes. They stay where they are, so other threads may read
// those that they were given.
class Places {
 public:
  // A program can make code without end. So once there are many places, new ones lose their
  // lines, and at last their names.
  static constexpr size_t kMostWithLines = 40'000, kMost = 50'000;

  const trace::Place* hold(trace::Place place);

 private:
  std::set<trace::Place> places_;
};

// Where a file of Python comes from.
enum class Origin : uint8_t {
  kOwn,
  kStandard,
  kInstalled,  // a package, the script that starts one, or code that one has generated
};

// `minor` is the interpreter's version, as in 3.12.
Origin origin_of(std::string_view path, int minor);

// A function's place, with no line. `path` is its code's `co_filename`.
trace::Place place_of(std::string_view name, std::string_view path);

}  // namespace furrow::python
