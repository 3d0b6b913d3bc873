#pragma once

#include <elfutils/libdwfl.h>

#include <cstdint>
#include <string>
#include <vector>

namespace furrow::collector {

// A module's symbols, read once. libdw's own search decodes all of them for each address, while the
// program needs the CPU; and it offers the nearest one before, which in a stripped file is some
// other function.
class SymbolTable {
 public:
  SymbolTable() = default;
  explicit SymbolTable(Dwfl_Module* module);

  // The innermost that covers the address, or nothing.
  [[nodiscard]] std::string name_at(uint64_t address) const;

 private:
  struct Symbol {
    uint64_t begin;
    uint64_t bytes;
    const char* name;  // the module's memory
    bool is_global;
  };

  std::vector<Symbol> symbols_;
};

}  // namespace furrow::collector
