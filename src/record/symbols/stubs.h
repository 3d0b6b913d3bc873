#pragma once

#include <optional>

#include "record/symbols/symbol_table.h"

namespace furrow::symbols {

// The stubs of a module's procedure linkage table, which have no symbols.
class Stubs {
 public:
  // Both outlive it.
  Stubs(const ElfFile& file, const SymbolTable& symbols) : file_(file), symbols_(symbols) {}

  [[nodiscard]] bool holds(uint64_t address) const;
  // The stub's start, with the name of the function that it leads to.
  std::optional<Symbol> at(uint64_t address);

 private:
  void read_relocations();
  [[nodiscard]] std::string_view target_of(uint64_t slot) const;

  const ElfFile& file_;
  const SymbolTable& symbols_;
  std::optional<std::vector<GElf_Rela>> relocations_;  // of functions' slots, by address
};

}  // namespace furrow::symbols
