// What `furrow view` serves: the page, and the boxes that it asks for.
#pragma once

#include <string>
#include <string_view>

#include "output/report/names.h"
#include "output/report/server.h"

namespace furrow::report {

class Site {
 public:
  // Finer than a report's, so that a zoom that needs more has few events to read.
  static constexpr TimelineOptions kTimeline = {.boxes = 2'000'000, .state_boxes = 2'000'000};

  // Reads the whole trace, which must outlive this.
  Site(trace::Trace& trace, const trace::Progress& progress,
       const TimelineOptions& timeline = kTimeline);

  Reply operator()(std::string_view path, std::string_view query) const;

 private:
  const trace::Trace& trace_;
  Contents contents_;
  Names names_;
  std::string html_;
};

}  // namespace furrow::report
