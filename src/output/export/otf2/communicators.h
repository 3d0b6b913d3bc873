// MPI's communicators. Events name ranks of the world, so none needs translating.
#pragma once

#include <otf2/otf2.h>

#include <map>
#include <vector>

#include "output/export/otf2/definitions.h"

namespace furrow::output::otf2 {

class Communicators {
 public:
  explicit Communicators(Definitions& definitions) : definitions_(definitions) {}

  [[nodiscard]] bool is_empty() const { return all_.empty(); }

  OTF2_CommRef id_of(uint64_t communicator);
  void add_member(uint64_t communicator, uint64_t place, uint32_t world_rank);

  // `locations` has one for each rank of the world. Groups are numbered from `first_group`.
  void write(OTF2_GlobalDefWriter* writer, const std::vector<uint64_t>& locations,
             OTF2_GroupRef first_group);

 private:
  struct Communicator {
    OTF2_StringRef name;
    std::vector<std::pair<uint64_t, uint32_t>> members{};  // place and world rank
  };

  Definitions& definitions_;
  std::vector<Communicator> all_;
  std::map<uint64_t, OTF2_CommRef> ids_;
};

}  // namespace furrow::output::otf2
