// Decides which chunks a scan can skip without changing a wanted row.
//
// The index gives each chunk's thread and times, and a chunk's head, which is cheap to peek at,
// lists its labels and the ranges that are open at its start, which it is said to carry. For marks
// and counters that settles it. A range may end many chunks after it began, so a thread is read
// from the first chunk in which a wanted range can end, and for as long as one is open. The chunks
// that only carry it can be skipped too, unless its self time is asked for. A span may be stopped
// by any thread of its process, so a chunk that is skipped may still be read for its spans alone.
#pragma once

#include <optional>
#include <span>
#include <unordered_map>

#include "output/query/conditions.h"
#include "trace/read/open_events.h"
#include "trace/read/share_reader.h"

namespace furrow::query {

// Chunks must be offered in order of time.
class ChunkPruner {
 public:
  ChunkPruner(const trace::Trace& trace, const Wanted& wanted, bool needs_self,
              trace::ShareReader& reader)
      : trace_(trace), wanted_(wanted), needs_self_(needs_self), reader_(reader) {}

  // `open` is what the last chunk that was read of the thread left open.
  bool needs_events(const trace::Thread& thread, const trace::ChunkEntry& chunk,
                    std::span<const trace::Range> open);
  bool needs_spans(const trace::Thread& thread, const trace::ChunkEntry& chunk,
                   const trace::SpanMatcher& spans);

 private:
  [[nodiscard]] uint64_t cut(uint64_t ns) const {
    return std::max(ns, trace_.filter.window.from_ns);
  }
  [[nodiscard]] bool is_wanted(const trace::Event& begun) const;
  [[nodiscard]] bool is_too_late(const trace::Thread& thread, const trace::ChunkEntry& chunk) const;
  [[nodiscard]] std::span<const trace::ChunkEntry> chunks_before(const trace::Thread& thread,
                                                                 uint64_t ns) const;

  bool may_have_label(const trace::Thread& thread, const trace::ChunkEntry& chunk, Shape shape);
  bool may_start_spans(const trace::Process& process);
  std::optional<std::vector<trace::Event>> carried_into(const trace::Thread& thread,
                                                        const trace::ChunkEntry& chunk);
  const trace::ChunkEntry* first_needed(const trace::Thread& thread);
  const trace::ChunkEntry* last_to_carry(const trace::Thread& thread, const trace::ChunkEntry& from,
                                         std::span<const trace::Range> ranges);

  const trace::Trace& trace_;
  const Wanted& wanted_;
  bool needs_self_;
  trace::ShareReader& reader_;
  std::unordered_map<const trace::Thread*, const trace::ChunkEntry*> resume_at_;
  std::unordered_map<const trace::Process*, bool> starts_spans_;
};

}  // namespace furrow::query
