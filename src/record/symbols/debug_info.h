#pragma once

#include <elfutils/libdw.h>

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "record/symbols/elf_file.h"
#include "record/symbols/range_map.h"
#include "record/symbols/scopes.h"

namespace furrow::symbols {

struct SourceFrame {
  ScopeName function;
  std::string_view path;
  uint32_t line = 0;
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
  struct Unit {
    Dwarf_Die die;  // the one that has the line table
    Scope scope;
  };

  bool start_afresh();
  void find_units();
  Unit* unit_at(uint64_t address);

  const ElfFile* file_ = nullptr;
  std::unique_ptr<ElfFile> shared_file_;
  std::unique_ptr<Dwarf, End> shared_dwarf_;
  std::unique_ptr<Dwarf, End> dwarf_;
  std::vector<Dwarf_Off> unit_offsets_;
  RangeMap unit_ranges_;  // with indexes into those

  // What has been read since the last fresh start.
  std::unordered_map<uint32_t, Unit> units_;
  ScopeNames names_;
  size_t line_rows_ = 0;
};

}  // namespace furrow::symbols
