// What each thread is inside at the end of what has been written.
#pragma once

#include <cstdint>
#include <vector>

#include "trace/label.h"
#include "trace/trace.h"

namespace furrow::analysis {

struct OpenRange {
  trace::Label label;
  std::vector<uint64_t> args;
  uint64_t open_ns = 0;  // for how long
};

struct Whereabouts {
  const trace::Thread* thread = nullptr;
  std::vector<OpenRange> ranges{};  // outermost first
  uint64_t quiet_ns = 0;            // since its last event
};

// Of the processes that have not ended or, if all have, of those that left ranges open. A thread
// with none open is listed only if it is a main thread, since another may have ended.
std::vector<Whereabouts> find_whereabouts(trace::Trace& trace);

// Threads that are inside the same names, the rarest first: in a hang, those are waited for.
std::vector<std::vector<const Whereabouts*>> group_by_place(const std::vector<Whereabouts>& all);

}  // namespace furrow::analysis
