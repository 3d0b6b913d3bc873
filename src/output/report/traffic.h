// What the ranks of a job sent one another, and when they were inside MPI.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "output/json_writer.h"
#include "trace/read/pass.h"

namespace furrow::report {

// Neighbouring ranks share a band where there are too many to draw.
struct Traffic {
  static constexpr size_t kMostBands = 128;
  static constexpr size_t kPeriods = 240;

  struct Sent {
    uint64_t messages = 0;
    uint64_t bytes = 0;
  };

  struct Period {
    uint64_t in_mpi_ns = 0;
    uint64_t alive_ns = 0;  // summed over the band's processes that use MPI
  };

  uint32_t ranks_per_band = 1;
  size_t bands = 0;             // 0 if the trace has no MPI call
  std::vector<Sent> sent;       // by sender, then receiver
  std::vector<Period> periods;  // by band, then time
};

trace::Pass traffic_pass(const trace::Trace& trace, Traffic& result);

// As page/src/data.ts describes it.
void add_traffic(output::JsonWriter& json, const trace::Trace& trace, const Traffic& traffic);

}  // namespace furrow::report
