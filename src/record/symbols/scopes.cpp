#include "record/symbols/scopes.h"

#include <dwarf.h>
#include <fmt/format.h>

#include <array>

#include "record/symbols/function_name.h"

namespace furrow::symbols {
namespace {

// Damaged DWARF can nest without end, or refer to itself.
constexpr int kMostDepth = 128;

void for_each_child(Dwarf_Die& parent, const auto& visit) {
  Dwarf_Die child;
  for (int end = dwarf_child(&parent, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    visit(child);
  }
}

std::string_view text_in(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
  return text != nullptr ? text : "";
}

// Moves to the entry that it refers to, if it has that attribute.
bool follow(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Die target;
  if (dwarf_formref_die(dwarf_attr(&die, name, &attribute), &target) == nullptr) return false;
  die = target;
  return true;
}

constexpr std::array kDialectsOfC = {DW_LANG_C89, DW_LANG_C, DW_LANG_C99, DW_LANG_C11};
constexpr std::array kDialectsOfFortran = {DW_LANG_Fortran77, DW_LANG_Fortran90, DW_LANG_Fortran95,
                                           DW_LANG_Fortran03, DW_LANG_Fortran08};

bool is_in(const auto& languages, Dwarf_Die& die) {
  Dwarf_Die unit;
  return std::ranges::count(languages, dwarf_srclang(dwarf_diecu(&die, &unit, nullptr, nullptr))) !=
         0;
}

}  // namespace

bool add_ranges(Dwarf_Die& die, size_t number, RangeMap& ranges) {
  bool has_code = false;
  Dwarf_Addr base = 0;
  Dwarf_Addr begin = 0;
  Dwarf_Addr end = 0;
  for (ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &begin, &end)) > 0;) {
    if (begin >= end || is_discarded(begin)) continue;
    ranges.add(begin, end - begin, number);
    has_code = true;
  }
  return has_code;
}

std::vector<Scope*> Scope::functions_at(uint64_t address) {
  Scope* scope = inner_at(address, Search::kTopFunctions);
  if (scope == nullptr) scope = inner_at(address, Search::kAllFunctions);
  std::vector<Scope*> functions;
  for (; scope != nullptr && functions.size() < kMostDepth;
       scope = scope->inner_at(address, Search::kInlinedCalls)) {
    functions.push_back(scope);
  }
  return functions;
}

Scope* Scope::inner_at(uint64_t address, Search search) {
  if (searched_ < search) {
    searched_ = search;
    inner_.clear();
    ranges_ = {};
    const void* last = die_.addr;
    collect(die_, 0, last);
    ranges_.sort();
  }
  const RangeMap::Range* range = ranges_.holding(address);
  return range == nullptr ? nullptr : &inner_[range->number];
}

// `last` keeps it from visiting an entry twice, whatever the links between siblings say.
void Scope::collect(Dwarf_Die& parent, int depth, const void*& last) {
  if (depth == kMostDepth) return;
  const bool wants_calls = searched_ == Search::kInlinedCalls;
  for_each_child(parent, [&](Dwarf_Die& child) {
    if (child.addr <= last) return;
    last = child.addr;
    const int tag = dwarf_tag(&child);
    if (tag == (wants_calls ? DW_TAG_inlined_subroutine : DW_TAG_subprogram) &&
        add_ranges(child, inner_.size(), ranges_)) {
      inner_.emplace_back(child);
    }
    const bool may_hold_more =
        wants_calls
            ? tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block
            : tag == DW_TAG_namespace || tag == DW_TAG_module ||
                  (searched_ == Search::kAllFunctions && tag != DW_TAG_inlined_subroutine);
    if (may_hold_more) collect(child, depth + 1, last);
  });
}

const ScopeName& ScopeNames::name_of(Dwarf_Die die, int depth) {
  // The declaration is what stands in the namespace or the class.
  for (int hops = 0; hops < kMostDepth; ++hops) {
    if (!follow(die, DW_AT_abstract_origin)) break;
  }
  if (const auto known = names_.find(die.addr); known != names_.end()) return known->second;
  return names_[die.addr] = depth < kMostDepth ? make_name(die, depth) : ScopeName();
}

ScopeName ScopeNames::make_name(Dwarf_Die& die, int depth) {
  const std::string_view plain = text_in(die, DW_AT_name);
  std::string_view linkage = text_in(die, DW_AT_linkage_name);
  if (linkage.empty()) linkage = text_in(die, DW_AT_MIPS_linkage_name);
  const bool outlined = is_outlined(plain) || is_outlined(linkage);
  for (const std::string_view symbol : {linkage, plain}) {
    if (is_mangled(symbol)) return {function_name(symbol), outlined};
  }

  const int tag = dwarf_tag(&die);
  std::string name(plain);
  if (outlined || name.empty()) name = function_name(plain.empty() ? linkage : plain);
  if (tag == DW_TAG_subprogram && is_in(kDialectsOfC, die)) return {name, outlined};
  // An outlined body is named after its parent's symbol, which has an underscore added.
  if (outlined && name.ends_with('_') && is_in(kDialectsOfFortran, die)) name.pop_back();

  // GCC gives no mangled name to what is local to its file, or to a template that is given such.
  Dwarf_Die declaration = die;
  follow(declaration, DW_AT_specification);
  const std::optional<Dwarf_Die> parent = parent_of(declaration);
  const std::string outer = parent ? name_of(*parent, depth + 1).name : "";
  if (tag == DW_TAG_lexical_block || (outlined && parent)) return {outer, outlined};
  if (name.empty() && tag == DW_TAG_subprogram) return {name, outlined};
  if (name.empty()) name = tag == DW_TAG_namespace ? "(anonymous namespace)" : "{lambda}";
  return {outer.empty() ? name : fmt::format("{}::{}", outer, name), outlined};
}

std::optional<Dwarf_Die> ScopeNames::parent_of(Dwarf_Die& die) {
  std::optional<Dwarf_Die> parent;
  Dwarf_Die scope;
  if (dwarf_diecu(&die, &scope, nullptr, nullptr) == nullptr) return {};
  for (int depth = 0; depth < kMostDepth; ++depth) {
    const auto [entry, is_new] = children_.try_emplace(scope.addr);
    std::vector<Dwarf_Die>& children = entry->second;
    if (is_new) for_each_child(scope, [&](Dwarf_Die& child) { children.push_back(child); });
    const auto after = std::ranges::upper_bound(children, die.addr, {}, &Dwarf_Die::addr);
    if (after == children.begin()) break;
    scope = *std::prev(after);
    if (scope.addr == die.addr) return parent;
    parent = scope;
  }
  return {};
}

}  // namespace furrow::symbols
