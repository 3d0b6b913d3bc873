// Divides the reading of a trace, so that its parts can be read side by side.
#pragma once

#include <vector>

#include "trace/read/trace.h"

namespace furrow::trace {

// The events of some threads in a window of time. Each event belongs to exactly one share.
struct Share {
  const Process* process = nullptr;  // null if the threads are of several
  std::vector<const Thread*> threads;
  Window window;
  bool is_first = true;  // of those threads' shares
  bool is_last = true;
  bool has_spans = true;

  // A span that reaches into the user's window can start and stop anywhere.
  [[nodiscard]] Window span_window() const {
    if (!has_spans) return {0, 0};
    return {is_first ? 0 : window.from_ns, is_last ? Window::kForever : window.to_ns};
  }
};

// All that the trace's filter keeps, as one share.
Share whole_share(const Trace& trace);

// The same by process, and then in order of time. It depends on the trace alone, so that every
// machine gets the same results.
std::vector<Share> divide(const Trace& trace);

}  // namespace furrow::trace
