#include "output/viewer_ids.h"

#include <fmt/core.h>

#include <set>

namespace furrow::output {

ViewerIds::ViewerIds(const trace::Trace& trace) {
  uint32_t next_spare = 10'000'000;  // Linux stops at 2^22
  std::set<uint32_t> taken;
  const auto give = [&](size_t stream, uint32_t id) {
    const auto [entry, is_new] = ids_.try_emplace({stream, id}, id);
    if (is_new && !taken.insert(id).second) entry->second = next_spare++;
  };
  const auto give_all = [&](const auto& processes, const auto& threads) {
    for (const trace::Process& process : processes) give(process.stream, process.pid);
    for (const trace::Thread& thread : threads) {
      if (!thread.is_device()) give(thread.process->stream, thread.tid);
    }
  };
  give_all(trace.processes, trace.threads);
  give_all(trace.sampled_processes, trace.sampled_threads);
}

std::string title_of(const trace::Process& process) {
  if (!process.rank.is_known()) return process.name();
  return fmt::format("rank {}: {}", process.rank.number, process.name());
}

}  // namespace furrow::output
