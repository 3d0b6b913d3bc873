#include "trace/emptiness.h"

#include "trace/replay.h"

namespace furrow::trace {
namespace {

struct Spotter {
  void next_chunk(const Thread& /*thread*/) {}
  void begin(const Thread& /*thread*/, Range& /*range*/, const Range* /*parent*/) { seen = true; }
  void end(const Thread& /*thread*/, const Range& /*range*/, Ending /*ending*/, size_t /*depth*/) {}
  void span(const Thread& /*thread*/, const Event& /*event*/, Ending /*ending*/) { seen = true; }
  void mark(const Thread& /*thread*/, const Event& /*event*/) { seen = true; }
  void counter(const Thread& /*thread*/, const Event& /*event*/) { seen = true; }

  bool seen = false;
};

}  // namespace

bool keeps_any_event(const Trace& trace) {
  const Filter& filter = trace.filter;
  const Share share = whole_share(trace);
  ShareReader reader(trace, share, ShareReader::Order::kAsStored);
  const auto is_kept = [&](const Label& label) {
    return filter.keeps(label.operation->domain, label.name);
  };
  const ShareReader::Chooser choose = [&](const Thread& thread, const ChunkEntry& entry) {
    using enum ShareReader::Need;
    if (!filter.chooses_names()) return kAll;
    const EventChunk* chunk = reader.peek(thread, entry);
    return chunk != nullptr && std::ranges::any_of(chunk->labels, is_kept) ? kAll : kNothing;
  };
  Spotter spotter;
  Player<Spotter> player(filter, spotter);
  while (!spotter.seen && reader.next(choose)) player.play(reader.excerpt());
  player.end_spans();
  return spotter.seen;
}

}  // namespace furrow::trace
