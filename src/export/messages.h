#pragma once

#include <functional>

#include "cluster/team.h"
#include "trace/mpi_marks.h"

namespace furrow::exporting {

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
// In a team, a message is visited by one who reads its receiver.
void for_each_message(cluster::Team& team, trace::Trace& trace,
                      const std::function<void(const Message&)>& visit);

}  // namespace furrow::exporting
