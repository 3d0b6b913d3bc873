#pragma once

#include "common/ring/session.h"
#include "trace/write/stream_writer.h"

namespace furrow::collector {

// The CPU's counter if it ticks evenly and in step on all CPUs, else the system's clock.
ring::ClockKind best_clock();

// The two clocks at one instant.
trace::ClockPoint calibrate(ring::ClockKind clock);

// The same in all processes that have the same CLOCK_MONOTONIC.
uint64_t clock_identity();

// Of reading that clock, and of this process so far.
trace::Cost measure_cost(ring::ClockKind clock);

// Of starting Furrow in processes. It says nothing unless there were many.
void report_start_costs(const ring::StartCosts& costs, trace::StreamWriter& stream);

}  // namespace furrow::collector
