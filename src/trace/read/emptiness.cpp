#include "trace/read/emptiness.h"

#include "trace/read/null_consumer.h"
#include "trace/read/replay.h"

namespace furrow::trace {
namespace {

struct EventFinder : NullConsumer {
  void begin(const Thread& /*thread*/, Range& /*range*/, const Range* /*parent*/) { seen = true; }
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
  EventFinder finder;
  Player<EventFinder> player(filter, finder);
  while (!finder.seen && reader.next(choose)) player.play(reader.excerpt());
  player.end_spans();
  return finder.seen;
}

bool keeps_any_sample(const Trace& trace) {
  const Window window = trace.filter.window;
  return std::ranges::any_of(trace.sampled_processes, [&](const Process& process) {
    return !process.samples.empty() && process.has_thread_in(trace.filter) &&
           process.end_ns >= window.from_ns && process.start_ns < window.to_ns;
  });
}

bool has_profile(const Trace& trace) {
  constexpr uint64_t kShortestNs = 50'000'000;
  return std::ranges::any_of(trace.sampled_processes, [](const Process& process) {
    return !process.samples.empty() && process.end_ns - process.start_ns >= kShortestNs;
  });
}

}  // namespace furrow::trace
