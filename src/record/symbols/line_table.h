#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace furrow::symbols {

struct Source {
  std::string_view path;
  uint32_t line = 0;
};

// A compilation unit's lines, in about a tenth of the memory that libdw's form takes.
class LineTable {
 public:
  explicit LineTable(Dwarf_Die& unit);

  [[nodiscard]] Source at(uint64_t address) const;
  // `file` is a number as the unit's entries give it.
  [[nodiscard]] Source source(uint32_t file, uint32_t line) const;

  [[nodiscard]] size_t bytes() const { return bytes_; }
  // What libdw holds on to for having decoded it.
  [[nodiscard]] size_t decoded_bytes() const { return decoded_bytes_; }

 private:
  struct Row {
    uint64_t address;
    uint32_t file;
    uint32_t line;
  };

  std::vector<std::string> paths_;
  std::vector<Row> rows_;
  size_t bytes_ = 0;
  size_t decoded_bytes_ = 0;
};

}  // namespace furrow::symbols
