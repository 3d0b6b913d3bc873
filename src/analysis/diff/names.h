// What is left of a name without the parts that differ from run to run, or from build to build.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace furrow::analysis::diff {

struct Stem {
  std::string text;
  bool is_site = false;  // the name is of a place in the code
  uint64_t place = 0;    // that place's line or offset
};

// A place in the code loses its line or offset. Any other name has # for each number: "step 12" and
// "buffer 0x7f3a" become "step #" and "buffer #".
Stem stem_of(std::string_view name);

}  // namespace furrow::analysis::diff
