#include "output/export/otf2/communicators.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/lists.h"
#include "common/model/mpi.h"

namespace furrow::output::otf2 {

OTF2_CommRef Communicators::id_of(uint64_t communicator) {
  const auto [entry, is_new] =
      ids_.try_emplace(communicator, static_cast<OTF2_CommRef>(all_.size()));
  if (is_new) {
    all_.push_back({definitions_.string(communicator == mpi::kWorld
                                            ? "MPI_COMM_WORLD"
                                            : fmt::format("communicator {}", communicator))});
  }
  return entry->second;
}

void Communicators::add_member(uint64_t communicator, uint64_t place, uint32_t world_rank) {
  const OTF2_CommRef id = id_of(communicator);
  if (communicator != mpi::kWorld) all_[id].members.emplace_back(place, world_rank);
}

void Communicators::write(OTF2_GlobalDefWriter* writer, const std::vector<uint64_t>& locations,
                          OTF2_GroupRef first_group) {
  if (all_.empty()) return;
  OTF2_GroupRef next_group = first_group;
  const auto write_group = [&](OTF2_GroupType type, OTF2_GroupFlag flag,
                               const std::vector<uint64_t>& members) {
    OTF2_GlobalDefWriter_WriteGroup(writer, next_group, definitions_.string(""), type,
                                    OTF2_PARADIGM_MPI, flag, static_cast<uint32_t>(members.size()),
                                    members.data());
    return next_group++;
  };
  write_group(OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_GROUP_FLAG_NONE, locations);

  std::map<std::vector<uint64_t>, OTF2_GroupRef> groups;
  for (OTF2_CommRef id = 0; id < all_.size(); ++id) {
    std::ranges::sort(all_[id].members);
    auto ranks = list_of<uint64_t>(all_[id].members, &std::pair<uint64_t, uint32_t>::second);
    // A communicator that was made before the part that is read may hold any rank.
    if (ranks.empty() || ranks.size() > locations.size()) {
      ranks.resize(locations.size());
      std::iota(ranks.begin(), ranks.end(), 0);
    }
    const auto [group, is_new] = groups.try_emplace(std::move(ranks));
    if (is_new) {
      group->second =
          write_group(OTF2_GROUP_TYPE_COMM_GROUP, OTF2_GROUP_FLAG_GLOBAL_MEMBERS, group->first);
    }
    OTF2_GlobalDefWriter_WriteComm(writer, id, all_[id].name, group->second, OTF2_UNDEFINED_COMM,
                                   OTF2_COMM_FLAG_NONE);
  }
}

}  // namespace furrow::output::otf2
