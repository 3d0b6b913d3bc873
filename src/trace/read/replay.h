// Reading on one core, for consumers that need one sequence of events. See also pass.h.
#pragma once

#include "trace/read/player.h"
#include "trace/read/share_reader.h"

namespace furrow::trace {

// All that the trace's filter keeps.
template <Consumer Type>
void replay(Trace& trace, Type& consumer, const Progress& progress = {},
            ShareReader::Order order = ShareReader::Order::kAsStored) {
  const Share share = whole_share(trace);
  ShareReader reader(trace, share, order);
  Player<Type> player(trace.filter, consumer);
  while (reader.next()) {
    player.play(reader.excerpt());
    if (progress) progress(reader.progress());
  }
  player.end_ranges(trace);
  player.end_spans();
  Faults faults = player.faults();
  faults.lost.insert(reader.lost().begin(), reader.lost().end());
  trace.report(faults);
}

// One thread's ranges, marks and counters in a window, which may begin before the filter's. It
// reads only the chunks that it needs, and several calls may run at once. It returns those that are
// damaged, which a caller that does not also read the whole trace must report.
template <ShareConsumer Type>
std::set<LostChunk> replay_nested(const Trace& trace, const Thread& thread, Window window,
                                  Type& consumer) {
  const Share share{thread.process, {&thread}, window, false, false, false};
  ShareReader reader(trace, share, ShareReader::Order::kAsStored);
  Player<Type> player(trace.filter, consumer);
  while (reader.next()) player.play(reader.excerpt());
  player.suspend_ranges(trace);
  return {reader.lost().begin(), reader.lost().end()};
}

}  // namespace furrow::trace
