// Samples, whose calling contexts are their stacks.
#pragma once

#include "import/otf2/cursor.h"
#include "import/otf2/regions.h"

namespace furrow::import::otf2 {

class Samples {
 public:
  Samples(Cursor& at, const Regions& regions) : at_(at), regions_(regions) {}

  // `since` is when the location's events began.
  void take(const Record& event, Time since);
  void end_location() { latest_.reset(); }

 private:
  trace::CallStackId stack_of(uint64_t context);
  [[nodiscard]] trace::Place place_of(const CallingContext& context) const;

  Cursor& at_;
  const Regions& regions_;
  Table<trace::CallStackId> stacks_;  // by context
  std::optional<Time> latest_;
};

}  // namespace furrow::import::otf2
