// The quick way to OpenMP's records. As in inprocess/recorder/quick.h, each does all of its work or
// none.
#pragma once

#include "inprocess/recorder/calls.h"
#include "inprocess/recorder/recorder.h"
#include "inprocess/sources/libgomp/instant.h"

namespace furrow::openmp {

using libgomp::Instant;

// A begin or a mark, at a site that the thread has recorded before.
[[gnu::always_inline]] inline bool quick_event(Operation operation, const void* site,
                                               std::span<const uint64_t> args) {
  if (!recorder::is_only_recorded(Domain::kOpenMp) || site == nullptr) return false;
  const recorder::ThreadClaim thread;
  const uint32_t slot = thread->names.recall_site(operation, site);
  if (slot == recorder::NameCache::kMissing ||
      thread->unload_generation != recorder::unload_generation.load(std::memory_order_relaxed))
      [[unlikely]] {
    return false;
  }
  return thread->ring.fill_and_commit(1 + args.size(), [&](ring::Word* words) {
    words[0] = ring::record(ring::tag(ring::Kind::kEvent, slot), Instant::time(ring::read_counter));
    for (const uint64_t arg : args) *++words = arg;
  });
}

template <size_t kWords, typename Fill>
[[gnu::always_inline]] inline bool quick_record(Fill fill) {
  return recorder::is_only_recorded(Domain::kOpenMp) &&
         recorder::ThreadClaim()->ring.fill_and_commit(kWords, fill);
}

inline constexpr size_t kStack = index_of(stack_of(Domain::kOpenMp));

[[gnu::always_inline]] inline bool quick_end() {
  return quick_record<1>([](ring::Word* words) {
    words[0] = ring::record(ring::tag(ring::Kind::kEnd, kStack), Instant::time(ring::read_counter));
  });
}

[[gnu::always_inline]] inline bool quick_end_at(Ticks time) {
  return quick_record<2>([time](ring::Word* words) {
    words[0] = ring::tag(ring::Kind::kEndAt, kStack);
    words[1] = time;
  });
}

}  // namespace furrow::openmp
