// What `furrow view` answers when the page pans or zooms.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "output/report/names.h"

namespace furrow::report {

// In the page's times, and by its numbers for threads.
struct Zoom {
  uint64_t from_ns = 0;
  uint64_t to_ns = 0;
  uint64_t pixels = 0;
  std::vector<size_t> threads;  // in order, and each once
};

// Reads "from=NS&to=NS&pixels=N&threads=I,J". Throws an Error that says what is wrong with it.
Zoom parse_zoom(std::string_view query, size_t thread_count);

// From the timeline where that is as fine as a pixel, and else from the trace.
std::string boxes_of(const Zoom& zoom, const trace::Trace& trace, const Timeline& timeline,
                     const Names& names);

}  // namespace furrow::report
