// What a thread of a made-up program does, as samples.
#pragma once

#include "support/made_up_samples.h"

namespace furrow::testing {

// A stack that ends in a library that `function` has called, on line 7 of a.c.
inline std::vector<trace::Place> in(const std::string& function,
                                    trace::Layer library = trace::Layer::kSystem) {
  return {{.function = "main", .file = "a.c", .line = 1, .module = "app"},
          {.function = function, .file = "a.c", .line = 7, .module = "app"},
          {.function = "library_call", .module = "library.so", .layer = library}};
}

// One sample for each millisecond on the CPU, or for each ten off it.
inline void add_activity(MadeUpSamples& samples, uint32_t tid, uint64_t start_ns, uint64_t ms,
                         trace::ThreadState state, const std::vector<trace::Place>& frames) {
  const uint64_t end_ns = start_ns + ms * 1'000'000;
  const uint64_t step_ns = is_on_cpu(state) ? 1'000'000 : 10'000'000;
  for (uint64_t ns = start_ns; ns < end_ns; ns += step_ns)
    samples.add(tid, ns, std::min(ns + step_ns, end_ns), state, frames);
}

}  // namespace furrow::testing
