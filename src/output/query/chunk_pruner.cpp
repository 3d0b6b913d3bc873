#include "output/query/chunk_pruner.h"

#include <algorithm>

namespace furrow::query {

using trace::ChunkEntry;
using trace::Thread;

bool ChunkPruner::is_wanted(const trace::Event& begun) const {
  return wanted_.start.holds(begun.start_ns) && wanted_.has(*begun.label);
}

// A range that began in a damaged part is first seen in the chunk after it.
bool ChunkPruner::is_too_late(const Thread& thread, const ChunkEntry& chunk) const {
  if (!wanted_.start.is_below(chunk.first_ns)) return false;
  if (&chunk == thread.chunks.data()) return trace_.is_complete();
  const ChunkEntry& before = *(&chunk - 1);
  if (!trace_.is_complete() && !wanted_.start.is_below(before.last_ns)) return false;
  return std::ranges::count(reader_.lost(), before.offset, &trace::LostChunk::offset) == 0;
}

std::span<const ChunkEntry> ChunkPruner::chunks_before(const Thread& thread, uint64_t ns) const {
  ns = std::min(ns, trace_.filter.window.to_ns);
  return {thread.chunks.begin(),
          std::ranges::lower_bound(thread.chunks, ns, {}, &ChunkEntry::first_ns)};
}

bool ChunkPruner::may_have_label(const Thread& thread, const ChunkEntry& chunk, Shape shape) {
  const trace::EventChunk* seen = reader_.peek(thread, chunk);
  return seen == nullptr || std::ranges::any_of(seen->labels, [&](const trace::Label& label) {
           return label.shape == shape && wanted_.has(label);
         });
}

// The ranges that are open at the chunk's start, and pass the user's filter. They are valid until
// the next peek.
std::optional<std::vector<trace::Event>> ChunkPruner::carried_into(const Thread& thread,
                                                                   const ChunkEntry& chunk) {
  const trace::EventChunk* seen = reader_.peek(thread, chunk);
  if (seen == nullptr) return std::nullopt;
  const trace::Timebase& timebase = trace_.streams[thread.process->stream].timebase;
  std::vector<trace::Event> ranges;
  for (const trace::EventChunk::Carried& range : seen->carried) {
    const trace::Label& label = seen->labels[range.label];
    if (trace_.filter.keeps(label.operation->domain, label.name))
      ranges.push_back({&label, nullptr, cut(timebase.to_ns(range.start))});
  }
  return ranges;
}

// A range that ends late enough is carried into the last chunk to begin before then, or begins
// later. Only its self time needs the chunks before that one.
const ChunkEntry* ChunkPruner::first_needed(const Thread& thread) {
  auto before =
      chunks_before(thread, static_cast<uint64_t>(std::max<int64_t>(wanted_.end.least, 0)));
  const auto carried = before.size() < 2 ? std::nullopt : carried_into(thread, before.back());
  if (!carried) return thread.chunks.data();
  const auto outermost = std::ranges::find_if(
      *carried, [this](const trace::Event& range) { return is_wanted(range); });
  if (needs_self_ && outermost != carried->end()) {
    before = chunks_before(thread, std::min(outermost->start_ns, before.back().first_ns));
  }
  return before.empty() ? thread.chunks.data() : &before.back();
}

// Finds by bisection where long ranges end. It stops a chunk short, since a call's result may be
// stored there.
const ChunkEntry* ChunkPruner::last_to_carry(const Thread& thread, const ChunkEntry& from,
                                             std::span<const trace::Range> ranges) {
  const auto carries = [&](const ChunkEntry& chunk) {
    const auto carried = carried_into(thread, chunk);
    return carried && carried->size() >= ranges.size() &&
           std::equal(ranges.begin(), ranges.end(), carried->begin(),
                      [](const trace::Event& left, const trace::Event& right) {
                        return left.is_same_as(right);
                      });
  };
  const ChunkEntry* good = &from;
  const ChunkEntry* bad = std::to_address(chunks_before(thread, trace::Window::kForever).end());
  while (bad - good > 1) {
    const ChunkEntry* middle = good + (bad - good) / 2;
    (carries(*middle) ? good : bad) = middle;
  }
  return good == &from ? good : good - 1;
}

bool ChunkPruner::needs_events(const Thread& thread, const ChunkEntry& chunk,
                               std::span<const trace::Range> open) {
  if (!wanted_.has(thread) || !trace_.filter.keeps(thread) ||
      chunk.first_ns >= trace_.filter.window.to_ns)
    return false;
  if (wanted_.start.is_above(cut(chunk.last_ns))) return false;
  if (wanted_.table != Table::kRanges) {
    return !wanted_.start.is_below(chunk.first_ns) &&
           may_have_label(thread, chunk,
                          wanted_.table == Table::kMarks ? Shape::kMark : Shape::kCounter);
  }

  const ChunkEntry*& resume_at = resume_at_[&thread];
  if (resume_at == nullptr) resume_at = first_needed(thread);
  if (&chunk < resume_at) return false;

  // A wanted range is followed to its end.
  while (!open.empty() && !is_wanted(open.back())) open = open.first(open.size() - 1);
  // After a skip, the first chunk stands in for those in which the ranges that it carries began.
  const bool is_after_skip = open.empty() && &chunk == resume_at && &chunk != thread.chunks.data();
  const bool is_late = !is_after_skip && is_too_late(thread, chunk);
  if (open.empty())
    return !is_late && (!wanted_.chooses_names() || may_have_label(thread, chunk, Shape::kRange));
  if (is_late && !needs_self_) resume_at = last_to_carry(thread, chunk, open);
  return &chunk >= resume_at;
}

bool ChunkPruner::may_start_spans(const trace::Process& process) {
  const auto [known, is_new] = starts_spans_.try_emplace(&process);
  if (!is_new) return known->second;
  return known->second = std::ranges::any_of(process.threads, [this](const Thread* thread) {
           return wanted_.has(*thread) &&
                  std::ranges::any_of(thread->chunks, [&](const ChunkEntry& chunk) {
                    return chunk.may_have_spans && !wanted_.start.is_above(cut(chunk.last_ns)) &&
                           !wanted_.start.is_below(chunk.first_ns) &&
                           may_have_label(*thread, chunk, Shape::kSpan);
                  });
         });
}

bool ChunkPruner::needs_spans(const Thread& thread, const ChunkEntry& chunk,
                              const trace::SpanMatcher& spans) {
  if (wanted_.table != Table::kRanges || !chunk.may_have_spans) return false;
  if (wanted_.start.is_below(chunk.first_ns)) {
    // Every wanted start has been read, so only their stops matter.
    for (const auto& [key, start] : spans.unstopped()) {
      if (start.thread->process == thread.process && wanted_.has(*start.thread) &&
          is_wanted({&start.label, nullptr, cut(start.ns)}))
        return true;
    }
  } else if (!wanted_.start.is_above(cut(chunk.last_ns)) && may_start_spans(*thread.process)) {
    return true;  // any thread may stop them
  }
  // An interval is recorded after it has ended, so its chunk's times say nothing of its own.
  return wanted_.has(thread) && may_have_label(thread, chunk, Shape::kInterval);
}

}  // namespace furrow::query
