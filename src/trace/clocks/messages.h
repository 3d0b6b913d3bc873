#pragma once

#include <functional>
#include <vector>

#include "trace/clocks/orderings.h"
#include "trace/trace.h"

namespace furrow::trace {

// Gives `use` the send and the receive of each message between two clocks, on one of the readers
// and maybe more than once. `roughly` puts a moment on a common clock, so that few messages are
// half seen at any time.
void match_messages(const Trace& trace, Readers& readers,
                    const std::vector<uint32_t>& clock_of_stream,
                    const std::function<uint64_t(Moment)>& roughly,
                    const std::function<void(Moment send, Moment receive)>& use);

}  // namespace furrow::trace
