#include "record/symbols/symbol_table.h"

#include <tuple>

namespace furrow::symbols {
namespace {

bool may_be_function(const GElf_Sym& symbol) {
  const int type = GELF_ST_TYPE(symbol.st_info);
  // Assembly often leaves the type out. Local symbols of that kind are mere labels.
  const bool is_untyped =
      type == STT_NOTYPE && (symbol.st_size != 0 || GELF_ST_BIND(symbol.st_info) != STB_LOCAL);
  return (type == STT_FUNC || type == STT_GNU_IFUNC || is_untyped) && symbol.st_name != 0 &&
         symbol.st_shndx != SHN_UNDEF && symbol.st_shndx != SHN_ABS;
}

// The least is the name that a programmer would call: `read`, not `__libc_read` or `read64`.
auto rank_of_alias(const GElf_Sym& symbol, std::string_view name) {
  name = name.substr(0, name.find('@'));
  return std::tuple(name.find_first_not_of('_'), GELF_ST_BIND(symbol.st_info) == STB_LOCAL,
                    name.size(), name);
}

}  // namespace

SymbolSection::SymbolSection(const ElfFile& file, unsigned type) : elf_(file.elf()) {
  const ElfFile::Section* section = file.section(type);
  if (section != nullptr) entries_ = elf_getdata(section->handle, nullptr);
  if (section == nullptr || entries_ == nullptr) return;
  size_ = entries_->d_size / gelf_fsize(elf_, ELF_T_SYM, 1, EV_CURRENT);
  names_ = section->header.sh_link;
}

GElf_Sym SymbolSection::operator[](size_t index) const {
  GElf_Sym symbol{};
  if (index < size_) gelf_getsym(entries_, static_cast<int>(index), &symbol);
  return symbol;
}

std::string_view SymbolSection::name_of(const GElf_Sym& symbol) const {
  const char* name = elf_strptr(elf_, names_, symbol.st_name);
  return name != nullptr ? name : "";
}

SymbolTable::SymbolTable(std::vector<SymbolSection> sections) : sections_(std::move(sections)) {
  size_t number = 0;
  for (const SymbolSection& section : sections_) {
    for (size_t index = 0; index < section.size(); ++index, ++number) {
      const GElf_Sym symbol = section[index];
      if (may_be_function(symbol)) ranges_.add(symbol.st_value, symbol.st_size, number);
    }
  }
  ranges_.sort();
}

std::pair<GElf_Sym, std::string_view> SymbolTable::entry(size_t number) const {
  auto section = sections_.begin();
  for (; number >= section->size(); ++section) number -= section->size();
  const GElf_Sym symbol = (*section)[number];
  return {symbol, section->name_of(symbol)};
}

std::optional<Symbol> SymbolTable::at(uint64_t address, uint64_t function) const {
  const RangeMap::Range* holder = ranges_.holding(address);
  if (holder == nullptr && function == 0) return {};
  const uint64_t begin = holder != nullptr ? holder->begin : function;

  std::optional<std::pair<GElf_Sym, std::string_view>> best;
  for (const RangeMap::Range& alias : ranges_.beginning_at(begin)) {
    if (holder != nullptr ? address - begin >= alias.bytes : alias.bytes != 0) continue;
    const auto candidate = entry(alias.number);
    if (!best || std::apply(rank_of_alias, candidate) < std::apply(rank_of_alias, *best)) {
      best = candidate;
    }
  }
  if (!best) return {};
  return Symbol{best->second, begin};
}

std::optional<uint64_t> SymbolTable::address_of(std::string_view name) const {
  for (const RangeMap::Range& range : ranges_.all()) {
    if (entry(range.number).second == name) return range.begin;
  }
  return {};
}

}  // namespace furrow::symbols
