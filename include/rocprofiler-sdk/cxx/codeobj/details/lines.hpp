// A code object's source lines, from its DWARF. Part of Furrow; MIT licence.
#pragma once

#include <elfutils/libdw.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "../segment.hpp"
#include "file.hpp"

namespace rocprofiler::sdk::codeobj::details {

// "FILE:LINE", or several with spaces between them where rows share an address.
using SourceLines = std::map<segment::address_range_t, std::string>;

inline void add_unit_lines(Dwarf_Die& unit, SourceLines& lines) {
  Dwarf_Lines* rows = nullptr;
  size_t count = 0;
  if (dwarf_getsrclines(&unit, &rows, &count) != 0) return;

  Dwarf_Addr start = 0;
  std::string places;  // of the code from `start` on
  for (size_t index = 0; index < count; ++index) {
    Dwarf_Line* row = dwarf_onesrcline(rows, index);
    Dwarf_Addr address = 0;
    bool ends_sequence = false;
    int number = 0;
    if (dwarf_lineaddr(row, &address) != 0 || dwarf_lineendsequence(row, &ends_sequence) != 0 ||
        dwarf_lineno(row, &number) != 0) {
      return;
    }
    // Line 0 marks code that the compiler made up. It stays with the line before it.
    if (number == 0 && !ends_sequence) continue;

    if (address != start || ends_sequence) {
      if (address > start && !places.empty()) lines.insert({{start, address - start, 0}, places});
      start = address;
      places.clear();
    }
    const char* file = dwarf_linesrc(row, nullptr, nullptr);
    if (ends_sequence || !file) continue;
    if (!places.empty()) places += ' ';
    places.append(file).append(":").append(std::to_string(number));
  }
}

// Empty if there is no debug information that libdw can read.
inline SourceLines read_source_lines(std::string_view image) {
  // libdw reads memory only through libelf, which tools for AMD's header do not link.
  const char* name = "a code object's copy for libdw";
  const File copy(::memfd_create("codeobj", MFD_CLOEXEC), name);
  while (!image.empty()) {
    const ssize_t written = ::write(copy.descriptor(), image.data(), image.size());
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) File::fail("cannot write ", name);
    image.remove_prefix(static_cast<size_t>(written));
  }

  SourceLines lines;
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(dwarf_begin(copy.descriptor(), DWARF_C_READ),
                                                      dwarf_end);
  if (!dwarf) return lines;
  Dwarf_CU* unit = nullptr;
  Dwarf_Die root = {};
  while (dwarf_get_units(dwarf.get(), unit, &unit, nullptr, nullptr, &root, nullptr) == 0) {
    if (root.addr) add_unit_lines(root, lines);  // null for a unit of an unknown version
  }
  return lines;
}

}  // namespace rocprofiler::sdk::codeobj::details
