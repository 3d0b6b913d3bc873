#pragma once

#include <link.h>

#include <cstdint>
#include <span>
#include <string_view>

namespace furrow::preload {

// The dynamic-linking tables of a program or library in memory.
class LoadedObject {
 public:
  // A word that the loader fills with the address of a symbol.
  struct Import {
    const char* name;
    const char* version;       // null if any will do
    std::string_view library;  // which that version is expected from
    bool defined_here;
    void** slot;
  };

  explicit LoadedObject(const dl_phdr_info& info);

  [[nodiscard]] std::string_view path() const { return path_; }
  [[nodiscard]] std::string_view soname() const { return soname_; }

  template <typename Visit>
  void for_each_import(Visit visit) const {
    for (const auto table : {data_relocations_, call_relocations_}) {
      for (const ElfW(Rela) & relocation : table) {
        if (is_import(relocation)) visit(describe(relocation));
      }
    }
  }

  // Returns false if the slot cannot be made writable.
  [[nodiscard]] bool rebind(const Import& import, void* target) const;

 private:
  static bool is_import(const ElfW(Rela) & relocation);
  [[nodiscard]] Import describe(const ElfW(Rela) & relocation) const;
  [[nodiscard]] const ElfW(Phdr) * segment_at(const void* address, uint32_t type) const;

  uintptr_t bias_;
  std::span<const ElfW(Phdr)> segments_;
  std::string_view path_;
  std::string_view soname_;
  const char* strings_ = nullptr;
  const ElfW(Sym) * symbols_ = nullptr;
  const ElfW(Half) * symbol_versions_ = nullptr;
  const ElfW(Verneed) * needed_versions_ = nullptr;
  std::span<const ElfW(Rela)> data_relocations_;
  std::span<const ElfW(Rela)> call_relocations_;
};

}  // namespace furrow::preload
