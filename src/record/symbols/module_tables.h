#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "record/symbols/debug_info.h"
#include "record/symbols/stubs.h"
#include "record/symbols/symbol_table.h"

namespace furrow::symbols {

// A module's file, those that were split off it, and the tables in them.
class ModuleTables {
 public:
  explicit ModuleTables(std::unique_ptr<ElfFile> file);
  ModuleTables(const ModuleTables&) = delete;
  ModuleTables& operator=(const ModuleTables&) = delete;

  [[nodiscard]] const ElfFile& file() const { return *file_; }
  [[nodiscard]] const SymbolTable& symbols() const { return symbols_; }
  Stubs& stubs() { return stubs_; }
  // Null if there is none, or if more than so much would have to be decompressed.
  DebugInfo* debug_info(uint64_t most_inflated_bytes);

  [[nodiscard]] bool is_unchanged() const;
  // Whether the function is libc's, in a static program.
  [[nodiscard]] bool is_static_libc(uint64_t address, std::string_view name) const;
  // To be called for each look-up, which leaves a few pages of large files mapped.
  void limit_pages();

 private:
  std::vector<SymbolSection> symbol_sections();
  [[nodiscard]] std::optional<uint64_t> find_static_libc() const;

  std::unique_ptr<ElfFile> file_;
  std::unique_ptr<ElfFile> debug_file_;
  std::unique_ptr<ElfFile> embedded_file_;
  SymbolTable symbols_;
  Stubs stubs_;
  std::optional<uint64_t> libc_begin_;
  std::unique_ptr<DebugInfo> debug_info_;
  uint64_t tried_inflated_bytes_ = 0;
  uint64_t look_ups_ = 0;
};

}  // namespace furrow::symbols
