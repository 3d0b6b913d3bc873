// Which code object holds an address. Part of Furrow; MIT licence.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <stdexcept>

// Tools written for AMD's header count on it for these.
#include <algorithm>
#include <iostream>
#include <random>
#include <string>
#include <unordered_set>
#include <vector>

#include "../utility.hpp"

namespace rocprofiler::sdk::codeobj::segment {

using marker_id_t = size_t;

// Ranges that overlap are equal, so an empty one is the key to whichever range holds its address.
struct address_range_t {
  uint64_t addr = 0;
  uint64_t size = 0;
  marker_id_t id = 0;

  bool inrange(uint64_t address) const { return address >= addr && address - addr < size; }
  bool operator==(const address_range_t& other) const {
    return inrange(other.addr) || other.inrange(addr);
  }
  bool operator<(const address_range_t& other) const {
    return addr < other.addr && !inrange(other.addr);
  }
};

class CodeobjTableTranslator : public std::set<address_range_t> {
 public:
  address_range_t find_codeobj_in_range(uint64_t addr) const {
    const auto found = find({addr, 0, 0});
    if (found == end() || !found->inrange(addr)) {
      throw std::out_of_range("no code object is loaded at " + utility::as_hex(addr));
    }
    return *found;
  }

  // Removes every range that overlaps this one.
  bool remove(const address_range_t& range) {
    const auto first = lower_bound(range), last = upper_bound(range);
    const bool any = first != last;
    erase(first, last);
    return any;
  }
  bool remove(uint64_t addr) { return remove(address_range_t{addr, 0, 0}); }

  // There is no cache, because the set's own erase and clear would leave one stale.
  void clear_cache() {}
};

}  // namespace rocprofiler::sdk::codeobj::segment
