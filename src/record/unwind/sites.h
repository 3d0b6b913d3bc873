#pragma once

#include <unordered_map>

#include "record/unwind/address_space.h"

namespace furrow::unwind {

struct Site {
  const Module* module = nullptr;
  uint64_t bias = 0;
  std::shared_ptr<const FrameRules> rules{};
  const Row* row = nullptr;
};

class Sites {
 public:
  explicit Sites(AddressSpace& space) : space_(space) {}

  const Site* at(uint64_t address) {
    if (const auto kept = sites_.find(address); kept != sites_.end()) return &kept->second;
    const auto located = space_.locate(address);
    if (!located) return nullptr;
    Site site{located->module, located->bias};
    if (located->module != nullptr)
      site.rules = space_.modules().rules_at(*located->module, address - site.bias);
    if (site.rules) site.row = &site.rules->row_at(address - site.bias);
    return &(sites_[address] = site);
  }
  void forget(uint64_t, uint64_t) { sites_.clear(); }

 private:
  AddressSpace& space_;
  std::unordered_map<uint64_t, Site> sites_;
};

}  // namespace furrow::unwind
