// Decides which chunks a scan can pass over without changing a wanted row.
#pragma once

#include <optional>
#include <span>
#include <unordered_map>

#include "query/conditions.h"
#include "trace/open_events.h"
#include "trace/share_reader.h"

namespace furrow::query {

// Chunks must be offered in order of time.
class Chooser {
 public:
  Chooser(const trace::Trace& trace, const Wanted& wanted, bool needs_self,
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
