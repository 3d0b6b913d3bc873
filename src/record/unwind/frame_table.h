#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "record/unwind/elf_layout.h"
#include "record/unwind/frame_entries.h"

namespace furrow::unwind {

// A module's .eh_frame or .debug_frame. It is read one function at a time.
class FrameTable {
 public:
  enum class Format : uint8_t { kEhFrame, kDebugFrame };

  // The file outlives this.
  FrameTable(const File& file, const ElfLayout& layout, Format format);

  // Those of the function that holds the module's own address, or null.
  std::shared_ptr<const FrameRules> rules_at(uint64_t address);

  // Of the rules that it has kept.
  [[nodiscard]] size_t bytes() const { return bytes_; }
  void forget_rules();

 private:
  // Where a function starts, and where its entry is in the section.
  struct Listed {
    uint64_t start;
    uint64_t at;
  };
  struct Entry {
    uint64_t next;                // where the following one is
    std::optional<uint64_t> cie;  // where its CIE is, unless it is one
    Cursor body;
  };

  bool use_header(const ElfLayout& layout);
  void list_entries();
  std::optional<uint64_t> search_header(uint64_t address);
  [[nodiscard]] std::optional<uint64_t> search_list(uint64_t address) const;
  // These are valid until the next read.
  std::string_view read(uint64_t at, size_t count);
  std::optional<Entry> entry_at(uint64_t at);
  const Cie* cie_at(uint64_t at);

  const File& file_;
  Format format_;
  Section section_;
  std::string window_;  // the part of the section that was read last
  uint64_t window_at_ = 0;

  // The linker's sorted table, and the first address of each block of it that has been looked at.
  uint64_t header_address_ = 0;
  Extent sorted_;
  std::vector<std::optional<uint64_t>> block_starts_;
  std::vector<Listed> listed_;  // where there is no such table

  std::map<uint64_t, std::optional<Cie>> cies_;
  std::map<uint64_t, std::shared_ptr<const FrameRules>> rules_by_end_;
  size_t bytes_ = 0;
};

}  // namespace furrow::unwind
