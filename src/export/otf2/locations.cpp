#include "export/otf2/locations.h"

#include <fmt/core.h>

#include "export/viewer_ids.h"

namespace furrow::exporting::otf2 {

Locations::Locations(const trace::Trace& trace, Definitions& definitions)
    : definitions_(definitions),
      machine_(definitions.string("machine")),
      node_(definitions.string("node")),
      of_rank_(std::max(trace.ranks, 1U), OTF2_UNDEFINED_LOCATION),
      threads_(trace.threads.size()) {
  for (const trace::Process& process : trace.processes) add_process(process, trace);
  // Readers refuse an archive with none.
  if (locations_.empty())
    add("no events", OTF2_LOCATION_TYPE_CPU_THREAD, add_group("no process", trace.run.host));
}

void Locations::add_process(const trace::Process& process, const trace::Trace& trace) {
  const auto is_kept = [&](const trace::Thread* thread) { return trace.filter.keeps(*thread); };
  if (std::ranges::none_of(process.threads, is_kept)) return;
  const std::string& host = trace.streams[process.stream].host;
  const OTF2_LocationGroupRef group =
      add_group(fmt::format("{} {}", title_of(process), process.pid), host);
  std::map<int32_t, OTF2_LocationGroupRef> devices;
  for (const trace::Thread* thread : process.threads) {
    if (!is_kept(thread)) continue;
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
  auto& lanes = known.lanes_by_end[span.stack];
  // The tightest fit, which keeps emptier lanes for spans that began earlier.
  const auto busy = lanes.upper_bound(start_ns);
  if (busy == lanes.begin()) {
    const std::string purpose =
        fmt::format("{} spans {}", definitions_.text_of(span.stack), lanes.size() + 1);
    return *lanes.emplace(end_ns, &add_beside(*known.own, purpose))->second;
  }
  auto lane = lanes.extract(std::prev(busy));
  lane.key() = end_ns;
  return *lanes.insert(std::move(lane))->second;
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
    const auto [name, creator, host] = groups_[id];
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

}  // namespace furrow::exporting::otf2
