#include "record/symbols/line_table.h"

#include <algorithm>

namespace furrow::symbols {

LineTable::LineTable(Dwarf_Die& unit) {
  constexpr uint32_t kNoFile = UINT32_MAX;
  constexpr size_t kDecodedRowBytes = 48;

  Dwarf_Files* files = nullptr;
  size_t count = 0;
  if (dwarf_getsrcfiles(&unit, &files, &count) != 0) return;
  for (size_t index = 0; index < count; ++index) {
    const char* path = dwarf_filesrc(files, index, nullptr, nullptr);
    bytes_ += sizeof(std::string) + paths_.emplace_back(path != nullptr ? path : "").size();
  }

  Dwarf_Lines* lines = nullptr;
  if (dwarf_getsrclines(&unit, &lines, &count) != 0) return;
  decoded_bytes_ = bytes_ + count * kDecodedRowBytes;
  for (size_t index = 0; index < count; ++index) {
    Dwarf_Line* decoded = dwarf_onesrcline(lines, index);
    Dwarf_Addr address = 0;
    bool is_end = false;
    size_t file = kNoFile;
    int line = 0;
    dwarf_lineaddr(decoded, &address);
    dwarf_lineendsequence(decoded, &is_end);
    if (!is_end && dwarf_line_file(decoded, &files, &file) == 0) dwarf_lineno(decoded, &line);

    // They are in order of address, and the last at an address counts.
    const Row row{address, static_cast<uint32_t>(file), static_cast<uint32_t>(line)};
    if (!rows_.empty() && rows_.back().address == address) rows_.pop_back();
    if (rows_.empty() || rows_.back().file != row.file || rows_.back().line != row.line) {
      rows_.push_back(row);
    }
  }
  rows_.shrink_to_fit();
  bytes_ += rows_.size() * sizeof(Row);
}

Source LineTable::at(uint64_t address) const {
  const auto after = std::ranges::upper_bound(rows_, address, {}, &Row::address);
  return after == rows_.begin() ? Source() : source(after[-1].file, after[-1].line);
}

Source LineTable::source(uint32_t file, uint32_t line) const {
  return file < paths_.size() ? Source{paths_[file], line} : Source();
}

}  // namespace furrow::symbols
