#pragma once

#include <optional>
#include <string_view>

#include "record/symbols/elf_file.h"
#include "record/symbols/range_map.h"

namespace furrow::symbols {

// A section of symbols, whose entries are read as they are asked for.
class SymbolSection {
 public:
  SymbolSection(const ElfFile& file, unsigned type);

  // It is all zeros past the end.
  [[nodiscard]] GElf_Sym operator[](size_t index) const;
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] std::string_view name_of(const GElf_Sym& symbol) const;

 private:
  Elf* elf_;
  Elf_Data* entries_ = nullptr;
  size_t size_ = 0;
  size_t names_ = 0;  // the index of their section
};

struct Symbol {
  std::string_view name;
  uint64_t begin = 0;
};

// A module's functions by address. The files outlive it.
class SymbolTable {
 public:
  explicit SymbolTable(std::vector<SymbolSection> sections);

  // The innermost that covers the address, and never one that is merely near. A symbol with no
  // size, as from assembly, counts if the function is known to begin there.
  [[nodiscard]] std::optional<Symbol> at(uint64_t address, uint64_t function) const;
  // It reads every name.
  [[nodiscard]] std::optional<uint64_t> address_of(std::string_view name) const;

 private:
  // By a number that runs on from one section to the next.
  [[nodiscard]] std::pair<GElf_Sym, std::string_view> entry(size_t number) const;

  std::vector<SymbolSection> sections_;
  RangeMap ranges_;
};

}  // namespace furrow::symbols
