// Each node of a job has its own clock, and their differences drift. Alignment finds, for each
// clock, an offset from a reference clock as a function of time. The evidence is of one sort: a
// moment on one clock came before a moment on another, as a message is sent before it is received.
// The supervisors' questions about each other's time give such orderings in both directions, and so
// do the program's messages. Each is an upper bound on the difference of two offsets. An offset is
// taken to be a straight line within each window of half a second or more, so only the convex hull
// of the bounds matters. The line is put midway between the tightest bounds from above and below,
// and then moved until every ordering holds; the gap between the bounds is the stated error. The
// supervisors' evidence is solved first, which tells roughly which messages to match. A clock that
// no ordering reaches is placed by the wall clock.
#pragma once

#include <functional>
#include <vector>

#include "trace/clocks/orderings.h"
#include "trace/read/trace.h"

namespace furrow::trace {

// What alignment needs of a stream beside what the trace keeps.
struct StreamClock {
  Ticks last = 0;
  std::vector<Exchange> exchanges;
};

// Gives `use` the send and the receive of each message between two clocks, on one of the readers
// and maybe more than once. `roughly` puts a moment on a common clock, so that few messages are
// half seen at any time.
void match_messages(const Trace& trace, Readers& readers,
                    const std::vector<uint32_t>& clock_of_stream,
                    const std::function<uint64_t(Moment)>& roughly,
                    const std::function<void(Moment send, Moment receive)>& use);

// Puts every stream's timebase on one clock, and tells how well in `clocks` and a notice.
void align_clocks(Trace& trace, const std::vector<StreamClock>& streams, Readers& readers);

}  // namespace furrow::trace
