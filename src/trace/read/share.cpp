#include "trace/read/share.h"

#include <algorithm>

namespace furrow::trace {
namespace {

bool is_wanted(const Process& process, const Trace& trace) {
  const Filter& filter = trace.filter;
  return trace.is_ours(process) && process.end_ns >= filter.window.from_ns &&
         std::ranges::any_of(process.threads, [&](const Thread* thread) {
           return !thread->chunks.empty() && filter.keeps(*thread);
         });
}

// The times at which one share of the process ends and the next begins.
std::vector<uint64_t> cuts_in(const Process& process, const Trace& trace) {
  // Each thread's chunk at a cut is decoded twice, which must stay a small part of the work.
  constexpr uint64_t kLeastChunksPerThread = 3;
  std::vector<const ChunkEntry*> chunks;
  uint64_t events = 0;
  size_t threads = 0;
  for (const Thread* thread : process.threads) {
    if (!trace.filter.keeps(*thread)) continue;
    ++threads;
    for (const ChunkEntry& chunk : thread->chunks) {
      if (!trace.filter.window.holds(chunk.first_ns)) continue;
      chunks.push_back(&chunk);
      events += chunk.events;
    }
  }
  std::ranges::sort(chunks, {}, [](const ChunkEntry* chunk) {
    return std::pair(chunk->first_ns, chunk->offset);
  });
  const uint64_t shares = std::max<uint64_t>(
      1,
      std::min(events / trace.events_per_share, chunks.size() / threads / kLeastChunksPerThread));

  std::vector<uint64_t> cuts;
  uint64_t before = 0;
  for (const ChunkEntry* chunk : chunks) {
    const uint64_t latest = cuts.empty() ? chunks[0]->first_ns : cuts.back();
    if (before >= (cuts.size() + 1) * (events / shares + 1) && chunk->first_ns > latest) {
      cuts.push_back(chunk->first_ns);
    }
    before += chunk->events;
  }
  return cuts;
}

}  // namespace

Share whole_share(const Trace& trace) {
  Share share{nullptr, {}, trace.filter.window};
  for (const Process& process : trace.processes) {
    if (!is_wanted(process, trace)) continue;
    share.threads.insert(share.threads.end(), process.threads.begin(), process.threads.end());
  }
  return share;
}

std::vector<Share> divide(const Trace& trace) {
  std::vector<Share> shares;
  for (const Process& process : trace.processes) {
    if (!is_wanted(process, trace)) continue;
    Share rest{&process, process.threads, trace.filter.window};
    for (const uint64_t cut : cuts_in(process, trace)) {
      Share& share = shares.emplace_back(rest);
      share.window.to_ns = rest.window.from_ns = cut;
      share.is_last = rest.is_first = false;
    }
    shares.push_back(std::move(rest));
  }
  return shares;
}

}  // namespace furrow::trace
