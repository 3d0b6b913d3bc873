#include "import/otf2/tracks.h"

#include <fmt/format.h>

#include <ranges>
#include <set>

#include "base/text.h"

namespace furrow::import::otf2 {

Tracks::Tracks(const Definitions& definitions, Recording& recording)
    : definitions_(definitions), recording_(recording) {
  for (const auto& [id, location] : definitions.locations) order_.push_back(id);
  std::ranges::stable_sort(order_, {}, [this](uint64_t id) {
    const Location& location = definitions_.locations.at(id);
    return std::pair(process_group_of(location), location.type != OTF2_LOCATION_TYPE_CPU_THREAD);
  });
  for (const uint64_t id : order_) tracks_[id] = track_of(definitions.locations.at(id));

  const std::span ranks = definitions.participants(OTF2_PARADIGM_MPI);
  for (uint32_t rank = 0; rank < std::min<size_t>(ranks.size(), kMostRanks); ++rank) {
    const Track* track = of(ranks[rank]);
    if (track != nullptr && (!definitions.is_by_furrow || track->process->rank.is_known()))
      track->process->rank = {rank, static_cast<uint32_t>(ranks.size())};
  }
  name_hosts();
}

uint64_t Tracks::process_group_of(const Location& location) const {
  const LocationGroup* group = definitions_.location_groups.get(location.group);
  const bool is_device = group != nullptr && group->type == OTF2_LOCATION_GROUP_TYPE_ACCELERATOR &&
                         definitions_.location_groups.contains(group->creator);
  return is_device ? group->creator : location.group;
}

std::string_view Tracks::host_of(uint64_t group) const {
  constexpr int kMostLevels = 16;
  const LocationGroup* known = definitions_.location_groups.get(group);
  const Node* node = known == nullptr ? nullptr : definitions_.nodes.get(known->node);
  for (int level = 0; node != nullptr && level < kMostLevels; ++level) {
    if (node->is_host) return definitions_.text(node->name);
    node = definitions_.nodes.get(node->parent);
  }
  return "";
}

// A stream has one host, so the others are only named.
void Tracks::name_hosts() {
  constexpr size_t kMostNamed = 3;
  std::set<std::string_view> hosts;
  for (const auto& [group, process] : processes_)
    hosts.insert(host_of(group).substr(0, kMaxTagBytes));
  hosts.erase("");
  if (definitions_.is_by_furrow) hosts.erase("unknown");
  for (const std::string_view host : hosts | std::views::take(kMostNamed))
    recording_.host.append(recording_.host.empty() ? "" : ", ").append(host);
  if (hosts.size() > kMostNamed)
    recording_.host += fmt::format(" and {} more", hosts.size() - kMostNamed);
}

Process& Tracks::process_of(uint64_t group) {
  Process*& process = processes_[group];
  if (process != nullptr) return *process;
  devices_by_group_.clear();
  process = &recording_.process(static_cast<int64_t>(group));
  process->pid = kNoId;
  const LocationGroup* known = definitions_.location_groups.get(group);
  const std::string_view title =
      known == nullptr ? "" : definitions_.text(known->name).substr(0, kMaxNameBytes);
  process->command = {std::string(title.empty() ? "process" : title)};
  if (definitions_.is_by_furrow) read_own_title(title, *process);
  return *process;
}

Thread& Tracks::add_thread(Process& process, int64_t key, std::string_view name) {
  Thread& thread = recording_.thread(process, key);
  if (!threads_.try_emplace(thread.number, &thread).second) return thread;
  thread.name = name.substr(0, kMaxTagBytes);
  first_threads_.try_emplace(&process, &thread);
  return thread;
}

Track Tracks::track_of(const Location& location) {
  Process& process = process_of(process_group_of(location));
  const std::string_view name = definitions_.text(location.name);
  const bool is_queue = location.type == OTF2_LOCATION_TYPE_ACCELERATOR_STREAM;
  const auto unnumbered = [this] { return kNoId - static_cast<int64_t>(threads_.size()); };
  if (!is_queue && location.type != OTF2_LOCATION_TYPE_METRIC) {
    if (definitions_.is_by_furrow) return own_thread(process, name);
    Thread& thread = add_thread(process, unnumbered(), name);
    return {&process, &thread, {}, &thread == first_threads_[&process]};
  }
  if (!first_threads_.contains(&process)) add_thread(process, unnumbered(), "");
  if (is_queue && definitions_.is_by_furrow) return own_queue(location, process);
  Track track{&process, first_threads_[&process]};
  if (is_queue) track.queue = queue_of(location, process);
  return track;
}

// Score-P names a device's node by its number. Before OTF2 3 that is only in names, as "CUDA[1:7]".
Launch Tracks::queue_of(const Location& location, Process& process) {
  const std::string_view name = definitions_.text(location.name).substr(0, kMaxTagBytes);
  const LocationGroup* group = definitions_.location_groups.get(location.group);
  const Node* node = group == nullptr ? nullptr : definitions_.nodes.get(group->node);
  const bool has_node = node != nullptr && node->is_device;
  std::string_view bracketed = name.substr(std::min(name.find('['), name.size()));
  bracketed.remove_prefix(bracketed.empty() ? 0 : 1);

  Launch queue{0, 0, process.queues.size() + 1, 0};
  uint16_t number = 0;
  if ((has_node && read_number(definitions_.text(node->name), number)) ||
      take_number(bracketed, number)) {
    queue.device = number;
  } else {
    const auto next = static_cast<int32_t>(devices_by_group_.size());
    queue.device = devices_by_group_.try_emplace(location.group, next).first->second;
  }
  if (has_node && !definitions_.text(node->model).empty())
    process.devices[queue.device] = definitions_.text(node->model).substr(0, kMaxTagBytes);
  process.queues[{trace::TrackKind::kQueue, queue.device, queue.queue}] =
      fmt::format("queue {}{}{}", queue.queue, name.empty() ? "" : ", ", name);
  return queue;
}

// Two hosts may give out the same ids, and some writers tell none.
void Tracks::finish() {
  std::map<int64_t, std::string_view> hosts;  // by id
  std::map<const Process*, std::string_view> host_by_process;
  const auto claim = [&](int64_t& id, std::string_view host) {
    if (id >= 0 && hosts.try_emplace(id, host).first->second != host) id = kNoId;
  };
  for (const auto& [group, process] : processes_)
    claim(process->pid, host_by_process[process] = host_of(group));
  for (const auto& [number, thread] : threads_)
    claim(thread->tid, host_by_process[thread->process]);

  int64_t next = 0;
  const auto fill = [&](int64_t& id) {
    if (id >= 0) return;
    while (hosts.contains(++next)) {
    }
    id = next;
  };
  for (const auto& [group, process] : processes_) fill(process->pid);
  for (const auto& [number, thread] : threads_) {
    if (thread->tid < 0 && thread == first_threads_[thread->process])
      thread->tid = thread->process->pid;
    fill(thread->tid);
  }
}

}  // namespace furrow::import::otf2
