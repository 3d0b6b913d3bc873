// What is left of a name without the parts that differ from run to run, or from build to build.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "trace/format/place.h"

namespace furrow::analysis::diff {

struct Stem {
  std::string text;
  bool is_site = false;   // the name is of a place in the code
  uint64_t position = 0;  // that place's line or offset
};

// A name with a place loses its line or offset. Any other has # for each number: "step 12" and
// "buffer 0x7f3a" become "step #" and "buffer #".
Stem stem_of(std::string_view name, const trace::Place* place = nullptr);

// The same for an operator or a runtime's call on any vendor's devices: "aten::batch_norm_backward"
// for "aten::miopen_batch_norm_backward", and "gpuMemcpy" for "cudaMemcpy".
std::string without_vendor(std::string_view name);

}  // namespace furrow::analysis::diff
