#pragma once

#include <elfutils/libdw.h>

#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "record/symbols/elf_file.h"
#include "record/symbols/line_table.h"
#include "record/symbols/range_map.h"
#include "record/symbols/scopes.h"

namespace furrow::symbols {

struct SourceFrame {
  ScopeName function;
  Source source;
};

// A module's DWARF. Only the compilation units that are asked about are read.
class DebugInfo {
 public:
  // Null if the file has none that can be read, or if more than `most_inflated_bytes` would have to
  // be decompressed. The file outlives it.
  static std::unique_ptr<DebugInfo> in(const ElfFile& file, uint64_t most_inflated_bytes);

  // The function and those inlined into it, outermost first. Valid until the next call.
  std::vector<SourceFrame> frames_at(uint64_t address);

  [[nodiscard]] bool is_unchanged() const;
  void release_pages() const;

 private:
  struct End {
    void operator()(Dwarf* dwarf) const { dwarf_end(dwarf); }
  };

  bool start_afresh();
  void find_units();
  // Both are null if the unit cannot be read. The first may start afresh.
  const LineTable* lines_of(uint32_t unit);
  Scope* scope_of(uint32_t unit);
  std::optional<Dwarf_Die> die_of(size_t unit);

  const ElfFile* file_ = nullptr;
  std::unique_ptr<ElfFile> shared_file_;
  std::unique_ptr<Dwarf, End> shared_dwarf_;
  std::unique_ptr<Dwarf, End> dwarf_;
  std::vector<Dwarf_Off> unit_offsets_;
  RangeMap unit_ranges_;  // with indexes into those

  std::unordered_map<uint32_t, LineTable> lines_;
  size_t line_bytes_ = 0;

  // What has been read since the last fresh start.
  std::unordered_map<uint32_t, Scope> scopes_;
  ScopeNames names_;
  size_t decoded_bytes_ = 0;
};

}  // namespace furrow::symbols
