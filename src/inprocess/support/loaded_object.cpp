#include "inprocess/support/loaded_object.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

namespace furrow {
namespace {

struct GnuHash {
  explicit GnuHash(const uint32_t* words)
      : first_hashed(words[1]), buckets(words + 4 + words[2] * sizeof(ElfW(Addr)) / 4, words[0]) {}

  [[nodiscard]] bool ends_chain(uint32_t symbol) const {
    const uint32_t* chains = buckets.data() + buckets.size();
    return (chains[symbol - first_hashed] & 1) != 0;
  }

  uint32_t first_hashed;
  std::span<const uint32_t> buckets;  // the first symbol of each chain, or 0
};

// No entry of the dynamic section says. In GNU's hash table, the last chain ends at the last
// symbol.
size_t count_symbols(const uint32_t* gnu_hash, const uint32_t* plain_hash) {
  if (gnu_hash == nullptr) return plain_hash != nullptr ? plain_hash[1] : 0;
  const GnuHash table(gnu_hash);
  uint32_t last = table.buckets.empty() ? 0 : std::ranges::max(table.buckets);
  if (last < table.first_hashed) return table.first_hashed;
  while (!table.ends_chain(last)) ++last;
  return last + 1;
}

}  // namespace

LoadedObject::LoadedObject(const Module& module) : Module(module) {
  const ElfW(Dyn)* dynamic = nullptr;
  for (const auto& segment : segments()) {
    if (segment.p_type == PT_DYNAMIC) {
      dynamic = reinterpret_cast<const ElfW(Dyn)*>(bias() + segment.p_vaddr);
    }
  }
  const auto value = [dynamic](int64_t tag) -> uintptr_t {
    for (const auto* entry = dynamic; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == tag) return entry->d_un.d_val;
    }
    return 0;
  };
  // The loader adds the bias to some of these in place, and not to others.
  const auto address = [&](int64_t tag) {
    const uintptr_t found = value(tag);
    return reinterpret_cast<const void*>(found != 0 && found < bias() ? found + bias() : found);
  };
  const auto relocations = [&](int64_t table, int64_t bytes) {
    return std::span(static_cast<const ElfW(Rela)*>(address(table)),
                     value(bytes) / sizeof(ElfW(Rela)));
  };

  strings_ = static_cast<const char*>(address(DT_STRTAB));
  symbols_ = static_cast<const ElfW(Sym)*>(address(DT_SYMTAB));
  gnu_hash_ = static_cast<const uint32_t*>(address(DT_GNU_HASH));
  plain_hash_ = static_cast<const uint32_t*>(address(DT_HASH));
  symbol_versions_ = static_cast<const ElfW(Half)*>(address(DT_VERSYM));
  if (strings_ == nullptr || symbols_ == nullptr) return;
  string_bytes_ = value(DT_STRSZ);
  if (value(DT_SONAME) != 0) soname_ = strings_ + value(DT_SONAME);
  data_relocations_ = relocations(DT_RELA, DT_RELASZ);
  call_relocations_ = relocations(DT_JMPREL, DT_PLTRELSZ);
}

bool LoadedObject::is_import(const ElfW(Rela) & relocation) {
  const auto type = ELF64_R_TYPE(relocation.r_info);
#if defined(__x86_64__)
  const bool plain = type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_X86_64_64;
#else
  const bool plain =
      type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT || type == R_AARCH64_ABS64;
#endif
  return plain && ELF64_R_SYM(relocation.r_info) != 0 && relocation.r_addend == 0;
}

bool LoadedObject::is_default_definition(const ElfW(Sym) & symbol) const {
  constexpr unsigned kHidden = 0x8000;
  return symbol.st_shndx != SHN_UNDEF &&
         (symbol_versions_ == nullptr || (symbol_versions_[&symbol - symbols_] & kHidden) == 0);
}

std::span<const ElfW(Sym)> LoadedObject::symbols() const {
  if (strings_ == nullptr || symbols_ == nullptr) return {};
  return {symbols_, count_symbols(gnu_hash_, plain_hash_)};
}

const ElfW(Sym) * LoadedObject::find(std::string_view name) const {
  if (strings_ == nullptr || symbols_ == nullptr) return nullptr;
  const auto is_it = [&](const ElfW(Sym) & symbol) {
    return name_of(symbol) == name && is_default_definition(symbol);
  };
  if (gnu_hash_ == nullptr) {
    const auto found = std::ranges::find_if(symbols(), is_it);
    return found != symbols().end() ? &*found : nullptr;
  }
  const GnuHash table(gnu_hash_);
  if (table.buckets.empty()) return nullptr;
  uint32_t hash = 5381;
  for (const char letter : name) hash = hash * 33 + static_cast<unsigned char>(letter);
  for (uint32_t at = table.buckets[hash % table.buckets.size()]; at != 0; ++at) {
    if (is_it(symbols_[at])) return &symbols_[at];
    if (table.ends_chain(at)) break;
  }
  return nullptr;
}

void* LoadedObject::function_of(const ElfW(Sym) & symbol) const {
  if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || !is_default_definition(symbol)) return nullptr;
  return reinterpret_cast<void*>(bias() + symbol.st_value);
}

// GNU's hash table leaves out the undefined symbols, which come first.
bool LoadedObject::imports(std::string_view name) const {
  if (strings_ == nullptr || symbols_ == nullptr) return false;
  const std::span candidates =
      gnu_hash_ != nullptr ? std::span(symbols_, GnuHash(gnu_hash_).first_hashed) : symbols();
  return std::ranges::any_of(candidates, [&](const ElfW(Sym) & symbol) {
    return symbol.st_shndx == SHN_UNDEF && strings_[symbol.st_name] == name[0] &&
           name_of(symbol) == name;
  });
}

bool LoadedObject::has_constant(std::string_view text) const {
  return std::ranges::any_of(segments(), [&](const ElfW(Phdr) & segment) {
    return segment.p_type == PT_LOAD && (segment.p_flags & (PF_R | PF_W)) == PF_R &&
           memmem(reinterpret_cast<const void*>(bias() + segment.p_vaddr), segment.p_filesz,
                  text.data(), text.size()) != nullptr;
  });
}

bool LoadedObject::rebind(const Import& import, void* target) const {
  const auto* load = segment_at(import.slot, PT_LOAD);
  return *import.slot == target || (load != nullptr && (load->p_flags & PF_W) != 0 &&
                                    overwrite(reinterpret_cast<uintptr_t*>(import.slot),
                                              reinterpret_cast<uintptr_t>(target)));
}

bool LoadedObject::redefine(const ElfW(Sym) & symbol, void* target) const {
  return overwrite(&symbol.st_value, reinterpret_cast<uintptr_t>(target) - bias());
}

bool LoadedObject::overwrite(const uintptr_t* word, uintptr_t value) const {
  const auto* load = segment_at(word, PT_LOAD);
  if (load == nullptr) return false;

  // The loader makes the RELRO segment read-only, less its last partial page.
  const uintptr_t page_bytes = getauxval(AT_PAGESZ);
  const uintptr_t page = reinterpret_cast<uintptr_t>(word) & -page_bytes;
  const auto* relro = segment_at(word, PT_GNU_RELRO);
  const bool read_only =
      (load->p_flags & PF_W) == 0 ||
      (relro != nullptr && page + page_bytes <= bias() + relro->p_vaddr + relro->p_memsz);
  const int access = (load->p_flags & PF_X) != 0 ? PROT_READ | PROT_EXEC : PROT_READ;
  if (read_only && mprotect(reinterpret_cast<void*>(page), page_bytes, access | PROT_WRITE) != 0) {
    return false;
  }
  *const_cast<uintptr_t*>(word) = value;
  if (read_only) mprotect(reinterpret_cast<void*>(page), page_bytes, access);
  return true;
}

}  // namespace furrow
