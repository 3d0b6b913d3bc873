#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "common/discovery/module.h"

namespace furrow {

// A module with its dynamic-linking tables.
class LoadedObject : public Module {
 public:
  // A word that the loader fills with the address of a symbol.
  struct Import {
    const char* name;
    void** slot;
  };

  explicit LoadedObject(const Module& module);

  [[nodiscard]] std::string_view soname() const { return soname_; }
  // The names of all its symbols, versions and libraries, each with a terminator.
  [[nodiscard]] std::string_view names() const { return {strings_, string_bytes_}; }

  template <typename Visit>
  void for_each_import(Visit visit) const {
    for (const auto table : {data_relocations_, call_relocations_}) {
      for (const ElfW(Rela) & relocation : table) {
        if (!is_import(relocation)) continue;
        visit(Import{strings_ + symbols_[ELF64_R_SYM(relocation.r_info)].st_name,
                     reinterpret_cast<void**>(bias() + relocation.r_offset)});
      }
    }
  }

  [[nodiscard]] std::span<const ElfW(Sym)> symbols() const;
  [[nodiscard]] std::string_view name_of(const ElfW(Sym) & symbol) const {
    return strings_ + symbol.st_name;
  }
  // The default version. Null unless it is defined here.
  [[nodiscard]] const ElfW(Sym) * find(std::string_view name) const;
  // Null unless it is the default version of a function that is defined here.
  [[nodiscard]] void* function_of(const ElfW(Sym) & symbol) const;
  [[nodiscard]] void* function(std::string_view name) const {
    const ElfW(Sym)* symbol = find(name);
    return symbol != nullptr ? function_of(*symbol) : nullptr;
  }

  [[nodiscard]] bool imports(std::string_view name) const;
  // Searches all that is read-only.
  [[nodiscard]] bool has_constant(std::string_view text) const;

  // These return false if the word cannot be made writable.
  [[nodiscard]] bool rebind(const Import& import, void* target) const;
  // Later look-ups of the symbol give `target`.
  [[nodiscard]] bool redefine(const ElfW(Sym) & symbol, void* target) const;

 private:
  static bool is_import(const ElfW(Rela) & relocation);
  [[nodiscard]] bool is_default_definition(const ElfW(Sym) & symbol) const;
  [[nodiscard]] bool overwrite(const uintptr_t* word, uintptr_t value) const;

  std::string_view soname_;
  const char* strings_ = nullptr;
  size_t string_bytes_ = 0;
  const ElfW(Sym) * symbols_ = nullptr;
  const uint32_t* gnu_hash_ = nullptr;
  const uint32_t* plain_hash_ = nullptr;
  const ElfW(Half) * symbol_versions_ = nullptr;
  std::span<const ElfW(Rela)> data_relocations_;
  std::span<const ElfW(Rela)> call_relocations_;
};

}  // namespace furrow
