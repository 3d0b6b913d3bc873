#pragma once

#include "trace/format/label.h"

namespace furrow::trace {

struct Thread;

// A Consumer that does nothing. One that derives from it defines only the calls that it cares for.
struct NullConsumer {
  static void next_chunk(const Thread& /*thread*/) {}
  static void begin(const Thread& /*thread*/, Range& /*range*/, const Range* /*parent*/) {}
  static void end(const Thread& /*thread*/, const Range& /*range*/, Ending /*ending*/,
                  size_t /*depth*/) {}
  static void suspend(const Thread& /*thread*/, const Range& /*range*/) {}
  static void span(const Thread& /*thread*/, const Event& /*span*/, Ending /*ending*/) {}
  static void mark(const Thread& /*thread*/, const Event& /*mark*/) {}
  static void counter(const Thread& /*thread*/, const Event& /*sample*/) {}
};

}  // namespace furrow::trace
