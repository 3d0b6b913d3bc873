#include "record/symbols/module_tables.h"

#include "record/symbols/debug_files.h"

namespace furrow::symbols {
namespace {

bool has_dwarf(const ElfFile& file) {
  return file.section(".debug_info") != nullptr || file.section(".zdebug_info") != nullptr;
}

}  // namespace

ModuleTables::ModuleTables(std::unique_ptr<ElfFile> file)
    : file_(std::move(file)),
      debug_file_(has_dwarf(*file_) ? nullptr : debug_file_of(*file_)),
      symbols_(symbol_sections()),
      stubs_(*file_, symbols_),
      libc_begin_(find_static_libc()) {}

std::vector<SymbolSection> ModuleTables::symbol_sections() {
  for (const ElfFile* file : {file_.get(), debug_file_.get()}) {
    if (file != nullptr && file->section(SHT_SYMTAB) != nullptr) return {{*file, SHT_SYMTAB}};
  }
  std::vector<SymbolSection> sections{{*file_, SHT_DYNSYM}};
  embedded_file_ = embedded_symbols_of(*file_);
  if (embedded_file_) sections.emplace_back(*embedded_file_, SHT_SYMTAB);
  return sections;
}

// A static program is linked with libc last, and the start-up code is the first that is taken from
// it. Where `main` comes later still, the linker had another order.
std::optional<uint64_t> ModuleTables::find_static_libc() const {
  if (SymbolSection(*file_, SHT_DYNSYM).size() > 1) return {};
  const std::optional<uint64_t> libc = symbols_.address_of("__libc_start_main");
  const std::optional<uint64_t> main = symbols_.address_of("main");
  if (!libc || !main) return {};
  return *main < *libc ? *libc : UINT64_MAX;
}

bool ModuleTables::is_static_libc(uint64_t address, std::string_view name) const {
  return libc_begin_ && (address >= *libc_begin_ || name.starts_with("__"));
}

DebugInfo* ModuleTables::debug_info(uint64_t most_inflated_bytes) {
  if (!debug_info_ && most_inflated_bytes > tried_inflated_bytes_) {
    tried_inflated_bytes_ = most_inflated_bytes;
    const ElfFile& holder = debug_file_ ? *debug_file_ : *file_;
    if (has_dwarf(holder)) debug_info_ = DebugInfo::in(holder, most_inflated_bytes);
  }
  return debug_info_.get();
}

bool ModuleTables::is_unchanged() const {
  return file_->is_unchanged() && (!debug_file_ || debug_file_->is_unchanged()) &&
         (!debug_info_ || debug_info_->is_unchanged());
}

void ModuleTables::limit_pages() {
  constexpr uint64_t kLookUpsBetween = 64;
  constexpr size_t kLargeBytes = 24 << 20;
  if (look_ups_++ % kLookUpsBetween != 0) return;
  for (const ElfFile* file : {file_.get(), debug_file_.get()}) {
    if (file != nullptr && file->bytes().size() > kLargeBytes) file->release_pages();
  }
}

}  // namespace furrow::symbols
