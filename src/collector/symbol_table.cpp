#include "collector/symbol_table.h"

#include <tuple>

namespace furrow::collector {

SymbolTable::SymbolTable(Dwfl_Module* module) {
  const int count = dwfl_module_getsymtab(module);
  for (int index = 0; index < count; ++index) {
    GElf_Sym symbol{};
    GElf_Addr begin = 0;
    const char* name =
        dwfl_module_getsym_info(module, index, &symbol, &begin, nullptr, nullptr, nullptr);
    if (name != nullptr && symbol.st_size != 0 && symbol.st_shndx != SHN_UNDEF &&
        GELF_ST_TYPE(symbol.st_info) != STT_TLS) {
      symbols_.push_back({begin, symbol.st_size, name, GELF_ST_BIND(symbol.st_info) == STB_GLOBAL});
    }
  }
}

std::string SymbolTable::name_at(uint64_t address) const {
  const auto rank = [](const Symbol& symbol) { return std::tie(symbol.begin, symbol.is_global); };
  const Symbol* best = nullptr;
  for (const Symbol& symbol : symbols_) {
    if (address - symbol.begin < symbol.bytes && (best == nullptr || rank(symbol) > rank(*best))) {
      best = &symbol;
    }
  }
  return best == nullptr ? "" : best->name;
}

}  // namespace furrow::collector
