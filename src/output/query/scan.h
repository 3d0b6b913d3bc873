// One reading of a table, a chunk at a time.
#pragma once

#include <memory>

#include "output/query/conditions.h"

namespace furrow::query {

// What the scans of one query share.
struct Source {
  const trace::Trace& trace;
  trace::Progress progress{};
  trace::Faults faults{};
  uint64_t chunks_decoded = 0;
};

class Scan {
 public:
  // Without `needs_self`, the self times of rows mean nothing.
  Scan(Source& source, Wanted wanted, bool needs_self);
  ~Scan();

  // Adds the next rows, which may be none. False once there are no more.
  bool read_into(Batch& batch);

 private:
  class Reading;
  std::unique_ptr<Reading> reading_;
};

}  // namespace furrow::query
