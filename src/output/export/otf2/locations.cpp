#include "output/export/otf2/locations.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "output/viewer_ids.h"

namespace furrow::output::otf2 {

Locations::Locations(const trace::Trace& trace, Definitions& definitions)
    : definitions_(definitions),
      machine_(definitions.string("machine")),
      node_(definitions.string("node")),
      of_rank_(std::max(trace.ranks, 1U), OTF2_UNDEFINED_LOCATION),
      threads_(trace.threads.size()) {
  for (const trace::Process& process : trace.processes) add_process(process, trace);
  // Readers refuse an archive with no location.
  if (locations_.empty())
    add("no events", OTF2_LOCATION_TYPE_CPU_THREAD, add_group("no process", trace.run.host));
}

void Locations::add_process(const trace::Process& process, const trace::Trace& trace) {
  if (!process.has_thread_in(trace.filter)) return;
  const std::string& host = trace.streams[process.stream].host;
  const OTF2_LocationGroupRef group =
      add_group(fmt::format("{} {}", title_of(process), process.pid), host);
  groups_[group].life_ns = process.end_ns - process.start_ns;
  std::map<int32_t, OTF2_LocationGroupRef> devices;
  for (const trace::Thread* thread : process.threads) {
    if (!trace.filter.keeps(*thread)) continue;
    Location*& own = threads_[thread->index].own;
    if (!thread->is_device()) {
      own = &add(fmt::format("{} {}", thread->name, thread->tid), OTF2_LOCATION_TYPE_CPU_THREAD,
                 group);
      continue;
    }
    const auto [device, is_new] = devices.try_emplace(thread->track.device);
    if (is_new)
      device->second =
          add_group(fmt::format("device {} of {}", device->first, process.pid), host, group);
    const bool is_memory = thread->track.kind == trace::TrackKind::kMemory;
    own = &add(thread->name,
               is_memory ? OTF2_LOCATION_TYPE_METRIC : OTF2_LOCATION_TYPE_ACCELERATOR_STREAM,
               device->second);
  }
}

const std::vector<uint64_t>& Locations::of_all_ranks() {
  for (size_t rank = 0; rank < of_rank_.size(); ++rank) {
    if (of_rank_[rank] != OTF2_UNDEFINED_LOCATION) continue;
    of_rank_[rank] = add("no events", OTF2_LOCATION_TYPE_CPU_THREAD,
                         add_group(fmt::format("rank {}", rank), "unknown"))
                         .location;
  }
  return of_rank_;
}

OTF2_LocationGroupRef Locations::add_group(const std::string& name, std::string_view host,
                                           OTF2_LocationGroupRef creator) {
  groups_.push_back({definitions_.string(name), creator, definitions_.string(host)});
  hosts_.try_emplace(groups_.back().host, static_cast<OTF2_SystemTreeNodeRef>(hosts_.size() + 1));
  return static_cast<OTF2_LocationGroupRef>(groups_.size() - 1);
}

Locations::Location& Locations::add(const std::string& name, OTF2_LocationType type,
                                    OTF2_LocationGroupRef group) {
  return locations_.emplace_back(
      Location{{locations_.size(), group}, definitions_.string(name), type});
}

Locations::Location& Locations::add_beside(const Location& own, const std::string& purpose) {
  return add(definitions_.text_of(own.name) + ": " + purpose, own.type, own.group);
}

Timeline& Locations::for_stack(const trace::Thread& thread, OTF2_StringRef stack) {
  OfThread& known = threads_[thread.index];
  Location*& location = known.stacks[stack];
  if (location == nullptr)
    location =
        known.stacks.size() == 1 ? known.own : &add_beside(*known.own, definitions_.text_of(stack));
  return *location;
}

Timeline& Locations::for_span(const trace::Thread& thread, const Description& span,
                              uint64_t start_ns, uint64_t end_ns) {
  OfThread& known = threads_[thread.index];
  return *known.lanes[span.stack].take(start_ns, end_ns, [&](size_t number) {
    const std::string purpose =
        fmt::format("{} spans {}", definitions_.text_of(span.stack), number);
    return &add_beside(*known.own, purpose);
  });
}

void Locations::finish(Timelines& timelines, uint64_t run_ns) {
  constexpr size_t kMostUnmerged = 256;
  constexpr uint64_t kBriefShare = 4;
  const size_t count = locations_.size();
  if (count > kMostUnmerged) {
    for (auto& [group, brief] : pool_brief(run_ns / kBriefShare))
      merge(std::move(brief), group, timelines);
  }
  for (size_t at = 0; at < count; ++at) {
    Location& each = locations_[at];
    if (each.is_merged) continue;
    timelines.write_out(each, each);
    timelines.close(each);
  }
  std::erase_if(locations_, [](const Location& each) { return each.is_merged; });
  drop_empty_groups();
}

std::map<OTF2_LocationGroupRef, std::vector<Locations::Location*>> Locations::pool_brief(
    uint64_t longest_ns) {
  const std::set<uint64_t> of_ranks(of_rank_.begin(), of_rank_.end());
  std::vector<Location*> brief;
  std::set<OTF2_LocationGroupRef> lasting;
  for (const Group& group : groups_) lasting.insert(group.creator);
  for (Location& each : locations_) {
    // A location that has a writer already has events in its own file.
    if (each.type == OTF2_LOCATION_TYPE_CPU_THREAD && each.writer == nullptr &&
        !of_ranks.contains(each.location) && each.last_ns - each.first_ns <= longest_ns) {
      brief.push_back(&each);
    } else {
      lasting.insert(each.group);
    }
  }

  std::map<OTF2_LocationGroupRef, std::vector<Location*>> pools;
  std::map<OTF2_StringRef, OTF2_LocationGroupRef> by_host;
  for (Location* each : brief) {
    const Group own = groups_[each->group];
    if (lasting.contains(each->group) || own.life_ns > longest_ns) {
      pools[each->group].push_back(each);
      continue;
    }
    const auto [shared, is_new] = by_host.try_emplace(own.host);
    if (is_new) shared->second = add_group("short-lived processes", definitions_.text_of(own.host));
    pools[shared->second].push_back(each);
  }
  return pools;
}

void Locations::merge(std::vector<Location*> brief, OTF2_LocationGroupRef group,
                      Timelines& timelines) {
  std::ranges::stable_sort(brief, {}, &Location::first_ns);
  std::vector<std::vector<Location*>> lanes;
  std::multimap<uint64_t, size_t> lanes_by_end;
  for (Location* each : brief) {
    size_t lane = lanes.size();
    if (lanes_by_end.empty() || lanes_by_end.begin()->first > each->first_ns) {
      lanes.emplace_back();
    } else {
      lane = lanes_by_end.extract(lanes_by_end.begin()).mapped();
    }
    lanes[lane].push_back(each);
    lanes_by_end.emplace(each->last_ns, lane);
  }

  size_t number = 0;
  for (const std::vector<Location*>& lane : lanes) {
    if (lane.size() == 1 && lane[0]->group == group) continue;
    Location& shared =
        add(fmt::format("short-lived threads {}", ++number), OTF2_LOCATION_TYPE_CPU_THREAD, group);
    for (Location* each : lane) {
      timelines.write_out(*each, shared, each->name);
      shared.events += each->events;
      each->is_merged = true;
    }
    timelines.close(shared);
  }
}

// Readers expect groups to be numbered with no gaps.
void Locations::drop_empty_groups() {
  std::vector<bool> is_used(groups_.size());
  for (const Location& each : locations_) is_used[each.group] = true;
  for (const Group& group : groups_) {
    if (group.creator != OTF2_UNDEFINED_LOCATION_GROUP) is_used[group.creator] = true;
  }
  std::vector<OTF2_LocationGroupRef> ids(groups_.size());
  std::vector<Group> kept;
  for (size_t at = 0; at < groups_.size(); ++at) {
    if (!is_used[at]) continue;
    ids[at] = static_cast<OTF2_LocationGroupRef>(kept.size());
    Group& group = kept.emplace_back(groups_[at]);
    if (group.creator != OTF2_UNDEFINED_LOCATION_GROUP) group.creator = ids[group.creator];
  }
  groups_ = std::move(kept);
  for (Location& each : locations_) each.group = ids[each.group];
  definitions_.renumber_groups(ids);
}

void Locations::write(OTF2_GlobalDefWriter* writer) const {
  constexpr OTF2_SystemTreeNodeRef kMachine = 0;
  OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, kMachine, machine_, machine_,
                                           OTF2_UNDEFINED_SYSTEM_TREE_NODE);
  OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(writer, kMachine, OTF2_SYSTEM_TREE_DOMAIN_MACHINE);
  std::vector<OTF2_StringRef> hosts(hosts_.size() + 1);
  for (const auto& [name, id] : hosts_) hosts[id] = name;
  for (OTF2_SystemTreeNodeRef id = 1; id < hosts.size(); ++id) {
    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, id, hosts[id], node_, kMachine);
    OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(writer, id,
                                                   OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY);
  }
  for (OTF2_LocationGroupRef id = 0; id < groups_.size(); ++id) {
    const auto [name, creator, host, life_ns] = groups_[id];
    const bool is_process = creator == OTF2_UNDEFINED_LOCATION_GROUP;
    OTF2_GlobalDefWriter_WriteLocationGroup(
        writer, id, name,
        is_process ? OTF2_LOCATION_GROUP_TYPE_PROCESS : OTF2_LOCATION_GROUP_TYPE_ACCELERATOR,
        hosts_.at(host), creator);
  }
  for (const Location& each : locations_)
    OTF2_GlobalDefWriter_WriteLocation(writer, each.location, each.name, each.type, each.events,
                                       each.group);
}

}  // namespace furrow::output::otf2
