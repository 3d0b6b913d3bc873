#include "output/viewer_ids.h"

#include <fmt/core.h>

#include <map>
#include <set>

namespace furrow::output {

ViewerIds::ViewerIds(const trace::Trace& trace) {
  uint32_t next_spare = 10'000'000;  // Linux stops at 2^22
  std::set<uint32_t> taken;
  std::map<std::pair<size_t, uint32_t>, uint32_t> given;
  // One table for both, so that a main thread's id stays that of its process.
  const auto id_for = [&](size_t stream, uint32_t id) {
    const auto [entry, is_new] = given.try_emplace({stream, id}, id);
    if (is_new && !taken.insert(id).second) entry->second = next_spare++;
    return entry->second;
  };
  for (const trace::Process& process : trace.processes)
    pids_.push_back(id_for(process.stream, process.pid));
  for (const trace::Thread& thread : trace.threads)
    tids_.push_back(thread.is_device() ? thread.tid : id_for(thread.process->stream, thread.tid));
}

std::string title_of(const trace::Process& process) {
  if (!process.rank.is_known()) return process.name();
  return fmt::format("rank {}: {}", process.rank.number, process.name());
}

}  // namespace furrow::output
