// The formats are those of CPython's Objects/lnotab_notes.txt and InternalDocs/code_objects.md.
#include "record/python/line_table.h"

namespace furrow::python {
namespace {

// Pairs of steps, in the offset and in the line, that lead to where the next line starts.
int64_t line_in_39(std::string_view table, int64_t line, uint64_t offset) {
  uint64_t start = 0;
  for (size_t at = 0; at + 1 < table.size(); at += 2) {
    start += static_cast<uint8_t>(table[at]);
    if (start > offset) break;
    line += static_cast<int8_t>(table[at + 1]);
  }
  return line;
}

// Pairs of a length and of the step to its line.
int64_t line_in_310(std::string_view table, int64_t line, uint64_t offset) {
  constexpr int8_t kNoLine = -128;
  uint64_t end = 0;
  for (size_t at = 0; at + 1 < table.size(); at += 2) {
    const auto step = static_cast<int8_t>(table[at + 1]);
    if (step != kNoLine) line += step;
    end += static_cast<uint8_t>(table[at]);
    if (offset < end) return step == kNoLine ? 0 : line;
  }
  return 0;
}

// Six bits in each byte, lowest first. The lowest of all is the sign.
int64_t signed_varint(std::string_view bytes) {
  int64_t value = 0;
  for (size_t at = 0; at < bytes.size() && at < 6; ++at) {
    value |= int64_t{bytes[at] & 63} << (6 * at);
    if ((bytes[at] & 64) == 0) break;
  }
  return (value & 1) != 0 ? -(value >> 1) : value >> 1;
}

// An entry's first byte, and no other, has its top bit set. It holds a form and a length.
int64_t line_in_locations(std::string_view table, int64_t line, uint64_t offset) {
  constexpr int kSameLine = 10, kNoColumns = 13, kNoLocation = 15;
  uint64_t end = 0;
  for (size_t at = 0; at < table.size(); ++at) {
    const auto first = static_cast<uint8_t>(table[at]);
    if (first < 128) continue;
    const int form = (first >> 3) & 15;
    if (form > kSameLine && form < kNoColumns) line += form - kSameLine;
    if (form >= kNoColumns && form < kNoLocation) line += signed_varint(table.substr(at + 1));
    end += 2 * ((first & 7U) + 1);
    if (offset < end) return form == kNoLocation ? 0 : line;
  }
  return 0;
}

}  // namespace

uint32_t line_at(int minor, std::string_view table, uint32_t first_line, uint64_t offset) {
  const auto decode = minor == 9 ? line_in_39 : minor == 10 ? line_in_310 : line_in_locations;
  const int64_t line = decode(table, first_line, offset);
  return line > 0 && line <= INT32_MAX ? static_cast<uint32_t>(line) : 0;
}

}  // namespace furrow::python
