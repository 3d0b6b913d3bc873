// The tree of functions in DWARF. libdw's own searches walk a whole unit for each question.
#pragma once

#include <elfutils/libdw.h>

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "record/symbols/range_map.h"

namespace furrow::symbols {

// Linkers put the code that they drop at one of these addresses.
constexpr bool is_discarded(uint64_t address) { return address <= 1 || address >= UINT64_MAX - 1; }

// Returns whether the entry has any code.
bool add_ranges(Dwarf_Die& die, size_t number, RangeMap& ranges);

// A compilation unit, a function or an inlined call. It indexes what is in it when first asked.
class Scope {
 public:
  explicit Scope(const Dwarf_Die& die) : die_(die) {}

  Dwarf_Die& die() { return die_; }
  // Of a unit: the function at the address and the calls inlined there, outermost first.
  std::vector<Scope*> functions_at(uint64_t address);

 private:
  // Most functions are at the top of their unit, and most of a unit is types.
  enum class Search : uint8_t { kNone, kInlinedCalls, kTopFunctions, kAllFunctions };

  Scope* inner_at(uint64_t address, Search search);
  void collect(Dwarf_Die& parent, int depth, const void*& last);

  Dwarf_Die die_;
  Search searched_ = Search::kNone;
  std::vector<Scope> inner_;
  RangeMap ranges_;  // with indexes into those
};

struct ScopeName {
  std::string name;  // with its namespace, class or module
  bool is_outlined = false;
};

class ScopeNames {
 public:
  const ScopeName& of(Dwarf_Die& function) { return name_of(function, 0); }

 private:
  const ScopeName& name_of(Dwarf_Die die, int depth);
  ScopeName make_name(Dwarf_Die& die, int depth);
  // What it is declared in, unless that is the unit.
  std::optional<Dwarf_Die> parent_of(Dwarf_Die& die);

  // Both by an entry's place in memory.
  std::unordered_map<const void*, ScopeName> names_;
  std::unordered_map<const void*, std::vector<Dwarf_Die>> children_;
};

}  // namespace furrow::symbols
