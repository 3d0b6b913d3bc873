#pragma once

#include <cstring>
#include <string_view>
#include <vector>

#include "record/unwind/memory.h"

namespace furrow::python {

struct Extent {
  [[nodiscard]] uint64_t end() const { return start + size; }
  [[nodiscard]] bool holds(uint64_t address) const { return address - start < size; }

  uint64_t start = 0;
  uint64_t size = 0;
};

// Whether an object could be there. Sums of such addresses and of offsets do not overflow.
constexpr bool is_pointer(uint64_t value) {
  return value >= 4096 && value < (uint64_t{1} << 56) && value % 8 == 0;
}

// 0 if the bytes end before it does.
template <typename Value = uint64_t>
Value field(std::string_view bytes, size_t offset) {
  Value value{};
  if (offset + sizeof value <= bytes.size()) std::memcpy(&value, &bytes[offset], sizeof value);
  return value;
}

// A copy of many small pieces of a process's memory, which costs one system call.
class Batch {
 public:
  explicit Batch(const unwind::Memory& memory) : memory_(memory) {}

  // Replaces the copy. It sorts the extents, and joins those that are near each other.
  void fetch(std::vector<Extent>& extents);
  // Reads them now if they are not in the copy. Empty on failure, and valid until the next call.
  std::string_view bytes(Extent extent);

 private:
  const unwind::Memory& memory_;
  std::vector<unwind::Memory::Piece> pieces_;
  std::vector<char> copy_;
  Extent latest_;  // what was last read alone
  std::vector<char> latest_copy_;
};

}  // namespace furrow::python
