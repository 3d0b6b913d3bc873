#pragma once

#include <functional>

#include "trace/cluster/rank_group.h"
#include "trace/read/mpi_marks.h"

namespace furrow::output {

struct MessageEnd {
  const trace::Thread* thread;
  uint64_t ns;
};

struct Message {
  trace::MessageName name;
  MessageEnd sent;
  MessageEnd received;
  uint64_t bytes;
};

// Each message of which the trace's filter keeps both ends. The trace is read in order of time, so
// memory follows the messages that are on their way, and those that have only one end.
// With several writers, a message is visited by one who reads its receiver.
void for_each_message(cluster::RankGroup& writers, trace::Trace& trace,
                      const std::function<void(const Message&)>& visit);

}  // namespace furrow::output
