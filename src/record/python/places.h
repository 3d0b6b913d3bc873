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

// A function's place, with no line. `path` is its code's `co_filename`.
trace::Place place_of(std::string_view name, std::string_view path);

}  // namespace furrow::python
