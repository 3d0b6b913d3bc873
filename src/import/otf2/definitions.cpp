#include "import/otf2/definitions.h"

#include <cmath>

#include "import/limits.h"

namespace furrow::import::otf2 {

double scaled(double value, uint64_t base, int64_t exponent) {
  const double factor =
      std::pow(base == OTF2_BASE_BINARY ? 2 : 10, std::abs(static_cast<double>(exponent)));
  return exponent < 0 ? value / factor : value * factor;
}

void Definitions::add(const Record& record) {
  const Record& r = record;
  const uint64_t id = r[0];
  switch (record.kind) {
    case Kind::kClockProperties:
      std::tie(ticks_per_second, first_tick, length_in_ticks, unix_time_ns) =
          std::tuple(r[0], r[1], r[2], r[3]);
      break;
    case Kind::kString: strings_[id] = r.text; break;
    case Kind::kAttribute: attributes[id] = {r[1], r[2]}; break;
    case Kind::kParameter: parameters[id] = r[1]; break;
    case Kind::kSystemTreeNode:
      nodes[id] = {.name = r[1], .parent = r[3], .is_host = text(r[2]) == "node"};
      break;
    case Kind::kSystemTreeNodeDomain:
      nodes[id].is_host |= r[1] == OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY;
      nodes[id].is_device |= r[1] == OTF2_SYSTEM_TREE_DOMAIN_ACCELERATOR_DEVICE;
      break;
    // No other property is taken, since a recorder may keep anything in them.
    case Kind::kSystemTreeNodeProperty:
      if (text(r[1]) == "Device name" && r[2] == OTF2_TYPE_STRING) nodes[id].model = r[3];
      break;
    case Kind::kLocationGroup: location_groups[id] = {r[1], r[2], r[3], r[4]}; break;
    case Kind::kLocation: locations[id] = {r[1], r[2], r[3], r[4]}; break;
    case Kind::kRegion: regions[id] = {r[1], r[3], r[4], r[5], r[7], r[8]}; break;
    case Kind::kGroup: add_group(record); break;
    case Kind::kComm: comms[id] = {r[1], r[2]}; break;
    case Kind::kInterComm: comms[id] = {r[1], r[2], r[3]}; break;
    case Kind::kRmaWin: windows[id] = r[2]; break;
    case Kind::kMetricMember:
      metric_members[id] = {r[1], r[2], r[4], r[6], static_cast<int64_t>(r[7]), r[8]};
      break;
    case Kind::kMetricClass: metric_classes[id].assign(r.list(1).begin(), r.list(1).end()); break;
    case Kind::kMetricInstance: metric_instances[id] = {r[1], r[3], r[4]}; break;
    case Kind::kSourceCodeLocation: source_lines[id] = {r[1], r[2]}; break;
    case Kind::kCallingContext: contexts[id] = {r[1], r[2], r[3]}; break;
    case Kind::kInterruptGenerator: {
      const double ns = scaled(static_cast<double>(r[5]) * 1e9, r[3], static_cast<int64_t>(r[4]));
      const bool is_time = r[2] == OTF2_INTERRUPT_GENERATOR_MODE_TIME && ns < 1e15;
      sampling_periods_ns[id] = is_time ? static_cast<uint64_t>(std::llround(ns)) : 0;
      break;
    }
    default: break;
  }
}

void Definitions::add_group(const Record& record) {
  Group group{record[2], record[3], record[4], {record.list(5).begin(), record.list(5).end()}};
  if (group.type == OTF2_GROUP_TYPE_COMM_LOCATIONS)
    participants_.try_emplace(group.paradigm, std::move(group.members));
  else if (group.type == OTF2_GROUP_TYPE_COMM_GROUP || group.type == OTF2_GROUP_TYPE_COMM_SELF)
    groups[record[0]] = std::move(group);
}

std::string_view Definitions::text(uint64_t string) const {
  const std::string* found = strings_.get(string);
  return found == nullptr ? std::string_view() : *found;
}

Time Definitions::time_of(uint64_t ticks) const {
  using Wide = __int128;
  const Wide ns = (Wide{ticks} - Wide{first_tick}) * 1'000'000'000 / Wide{ticks_per_second};
  return static_cast<Time>(std::clamp<Wide>(ns, -kLatestTime - 1, kLatestTime + 1));
}

std::optional<uint64_t> Definitions::attribute(const Record& event, std::string_view name) const {
  for (const Attribute& each : event.attributes) {
    const Described* known = attributes.get(each.id);
    if (known != nullptr && text(known->name) == name) return each.bits;
  }
  return std::nullopt;
}

std::span<const uint64_t> Definitions::participants(uint64_t paradigm) const {
  const std::vector<uint64_t>* all = participants_.get(paradigm);
  return all == nullptr ? std::span<const uint64_t>() : *all;
}

std::optional<uint64_t> Definitions::participant(const Group& group, uint64_t rank) const {
  if ((group.flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS) == 0) {
    if (rank >= group.members.size()) return std::nullopt;
    rank = group.members[rank];
  }
  return rank < participants(group.paradigm).size() ? std::optional(rank) : std::nullopt;
}

const Group* Definitions::group_of(uint64_t comm) const {
  const Comm* known = comms.get(comm);
  return known == nullptr ? nullptr : groups.get(known->group);
}

}  // namespace furrow::import::otf2
