#include "record/symbols/symbolizer.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <span>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "trace/write/function_name.h"

namespace furrow::symbols {

struct Symbol {
  uint64_t begin;
  uint64_t bytes;
  const char* name;  // the module's memory
  bool is_global;
};

namespace {

using trace::function_name;

std::string base_name(const std::string& path) { return std::filesystem::path(path).filename(); }

std::string attribute(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute found;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&die, name, &found));
  return text != nullptr ? text : "";
}

// The function that the line belongs to, which after inlining is not the one that the symbol names.
std::string function_in_source(Dwarf_Die& unit, Dwarf_Addr address, const std::string& symbol) {
  Dwarf_Die* scopes = nullptr;
  const int count = std::max(dwarf_getscopes(&unit, address, &scopes), 0);
  const std::unique_ptr<Dwarf_Die, decltype(&std::free)> owned(scopes, std::free);
  for (Dwarf_Die& scope : std::span(scopes, static_cast<size_t>(count))) {
    const int tag = dwarf_tag(&scope);
    if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_subprogram) continue;
    // A mangled name has the namespace and the class, which the plain one lacks.
    const std::string linkage = attribute(scope, DW_AT_linkage_name);
    if (linkage.starts_with("_Z")) return function_name(linkage);
    if (tag == DW_TAG_subprogram && symbol.starts_with("_Z")) break;
    if (std::string name = function_name(attribute(scope, DW_AT_name)); !name.empty()) return name;
  }
  return function_name(symbol);
}

// A module's symbols, read once. libdw's own search decodes all of them for each address, while the
// program needs the CPU; and it offers the nearest one before, which in a stripped file is some
// other function.
std::vector<Symbol> symbols_of(Dwfl_Module* module) {
  std::vector<Symbol> symbols;
  const int count = dwfl_module_getsymtab(module);
  for (int index = 0; index < count; ++index) {
    GElf_Sym symbol{};
    GElf_Addr begin = 0;
    const char* name =
        dwfl_module_getsym_info(module, index, &symbol, &begin, nullptr, nullptr, nullptr);
    if (name != nullptr && symbol.st_size != 0 && symbol.st_shndx != SHN_UNDEF &&
        GELF_ST_TYPE(symbol.st_info) != STT_TLS) {
      symbols.push_back({begin, symbol.st_size, name, GELF_ST_BIND(symbol.st_info) == STB_GLOBAL});
    }
  }
  return symbols;
}

// The innermost that covers the address, or nothing.
std::string symbol_at(const std::vector<Symbol>& symbols, uint64_t address) {
  const auto rank = [](const Symbol& symbol) { return std::tie(symbol.begin, symbol.is_global); };
  const Symbol* best = nullptr;
  for (const Symbol& symbol : symbols) {
    if (address - symbol.begin < symbol.bytes && (best == nullptr || rank(symbol) > rank(*best))) {
      best = &symbol;
    }
  }
  return best == nullptr ? "" : best->name;
}

}  // namespace

class Symbolizer::Module {
 public:
  Module(const std::string& path, std::string_view build_id) : library_(base_name(path)) {
    static const Dwfl_Callbacks kCallbacks = {dwfl_build_id_find_elf, dwfl_standard_find_debuginfo,
                                              dwfl_offline_section_address, nullptr};
    if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return;
    session_.reset(dwfl_begin(&kCallbacks));
    module_ = dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), -1, 0, true);
    dwfl_report_end(session_.get(), nullptr, nullptr);
    // A file that was rebuilt during the run would give wrong names.
    if (module_ != nullptr && own_build_id().substr(0, build_id.size()) != build_id)
      module_ = nullptr;
    if (module_ != nullptr) symbols_ = symbols_of(module_);
  }

  const trace::Place& place_of(uint64_t address) {
    const auto [entry, is_new] = places_.try_emplace(address);
    if (is_new) entry->second = look_up(address);
    return entry->second;
  }

 private:
  std::string_view own_build_id() {
    const unsigned char* bits = nullptr;
    GElf_Addr where = 0;
    dwfl_module_getelf(module_, &where);
    const int bytes = dwfl_module_build_id(module_, &bits, &where);
    return {reinterpret_cast<const char*>(bits), static_cast<size_t>(std::max(bytes, 0))};
  }

  // Unit by unit, since Clang writes no .debug_aranges and libdw's own search needs it.
  Dwarf_Die* unit_at(uint64_t address, Dwarf_Addr& bias) {
    Dwarf_Die* unit = nullptr;
    while ((unit = dwfl_module_nextcu(module_, unit, &bias)) != nullptr) {
      if (dwarf_haspc(unit, address - bias) > 0) break;
    }
    return unit;
  }

  trace::Place look_up(uint64_t address) {
    trace::Place place{.module = library_.empty() ? "unknown" : library_, .offset = address};
    if (module_ == nullptr) return place;

    const std::string symbol = symbol_at(symbols_, address);
    place.function = function_name(symbol);
    Dwarf_Addr bias = 0;
    if (Dwarf_Die* unit = unit_at(address, bias)) {
      place.function = function_in_source(*unit, address - bias, symbol);
      Dwarf_Line* line = dwarf_getsrc_die(unit, address - bias);
      const char* file = dwarf_linesrc(line, nullptr, nullptr);
      if (int number = 0; file != nullptr && dwarf_lineno(line, &number) == 0 && number != 0) {
        place.file = base_name(file);
        place.line = static_cast<uint32_t>(number);
      }
    }
    return place;
  }

  std::string library_;
  std::unique_ptr<Dwfl, decltype(&dwfl_end)> session_{nullptr, dwfl_end};
  Dwfl_Module* module_ = nullptr;
  std::vector<Symbol> symbols_;
  std::unordered_map<uint64_t, trace::Place> places_;
};

Symbolizer::Symbolizer() = default;
Symbolizer::~Symbolizer() = default;

const trace::Place& Symbolizer::place_of(const std::string& path, const ring::Site& site) {
  constexpr size_t kMaxOpenModules = 64;
  std::pair key(path, std::string(reinterpret_cast<const char*>(site.build_id.data()),
                                  std::min<size_t>(site.build_id_bytes, site.build_id.size())));
  if (modules_.size() == kMaxOpenModules && !modules_.contains(key)) modules_.clear();
  std::unique_ptr<Module>& module = modules_[key];
  if (!module) module = std::make_unique<Module>(path, key.second);
  return module->place_of(site.offset - 1);
}

}  // namespace furrow::symbols
