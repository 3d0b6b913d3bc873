#include "record/symbols/stubs.h"

#include "record/symbols/instructions.h"

namespace furrow::symbols {
namespace {

bool fills_a_slot(const GElf_Rela& relocation) {
  switch (GELF_R_TYPE(relocation.r_info)) {
    case R_X86_64_JUMP_SLOT:
    case R_X86_64_GLOB_DAT:
    case R_X86_64_IRELATIVE:
    case R_AARCH64_JUMP_SLOT:
    case R_AARCH64_IRELATIVE: return true;
    default: return false;
  }
}

}  // namespace

bool Stubs::holds(uint64_t address) const {
  const ElfFile::Section* section = file_.code_section_at(address);
  return section != nullptr && (section->name.starts_with(".plt") || section->name == ".iplt");
}

std::optional<Symbol> Stubs::at(uint64_t address) {
  if (!holds(address)) return {};
  if (!relocations_) read_relocations();
  // Stubs take 8, 16 or 24 bytes, and their section's header seldom says which.
  constexpr uint64_t kAlignment = 8;
  const uint64_t most_bytes = file_.machine() == EM_AARCH64 ? 24 : 16;
  for (uint64_t begin = address / kAlignment * kAlignment;
       address - begin < most_bytes && holds(begin); begin -= kAlignment) {
    if (const std::optional<uint64_t> slot = slot_of_stub(file_, begin)) {
      const std::string_view name = target_of(*slot);
      return name.empty() ? std::nullopt : std::optional(Symbol{name, begin});
    }
  }
  return {};
}

void Stubs::read_relocations() {
  relocations_.emplace();
  for (const ElfFile::Section& section : file_.sections()) {
    if (section.header.sh_type != SHT_RELA || (section.header.sh_flags & SHF_ALLOC) == 0) continue;
    Elf_Data* entries = elf_getdata(section.handle, nullptr);
    GElf_Rela relocation;
    for (int index = 0; gelf_getrela(entries, index, &relocation) != nullptr; ++index) {
      if (fills_a_slot(relocation)) relocations_->push_back(relocation);
    }
  }
  std::ranges::sort(*relocations_, {}, &GElf_Rela::r_offset);
}

std::string_view Stubs::target_of(uint64_t slot) const {
  const auto found = std::ranges::lower_bound(*relocations_, slot, {}, &GElf_Rela::r_offset);
  if (found == relocations_->end() || found->r_offset != slot) return {};
  if (const size_t index = GELF_R_SYM(found->r_info); index != 0) {
    const SymbolSection imports(file_, SHT_DYNSYM);
    return imports.name_of(imports[index]);
  }
  // An indirect function of this module, whose symbol is at the code that chooses it.
  const auto chooser = static_cast<uint64_t>(found->r_addend);
  const std::optional<Symbol> symbol = symbols_.at(chooser, chooser);
  return symbol ? symbol->name : "";
}

}  // namespace furrow::symbols
