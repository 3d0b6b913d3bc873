#include "record/unwind/stack_memory.h"

#include <algorithm>
#include <string>
#include <vector>

namespace furrow::unwind {

bool StackMemory::move_window(uint64_t address) {
  constexpr size_t kSmallestRead = size_t{4} << 10;
  constexpr size_t kLargestFirstRead = size_t{32} << 10;
  constexpr size_t kLargestRead = size_t{256} << 10;
  constexpr size_t kMostReads = 1024;
  constexpr size_t kMostBytes = size_t{64} << 20;
  // A frame's saved registers lie below its return address, which is asked for first.
  constexpr uint64_t kBelow = 256;
  // One buffer serves all the threads that are unwound.
  thread_local std::vector<char> buffer(kLargestRead);

  if (++reads_ > kMostReads || bytes_read_ > kMostBytes) return false;
  // Reads grow while frames are close together, and start small again after a large frame.
  size_t count = kSmallestRead;
  if (address - window_.start < window_.bytes.size() + kSmallestRead) {
    count = std::clamp(4 * window_.bytes.size(), kSmallestRead, kLargestRead);
  } else if (top_ > address && top_ - address < kLargestFirstRead) {
    count = top_ - address + 2 * kBelow;
  }
  for (const uint64_t start : {address - kBelow, address}) {
    window_ = {start, {buffer.data(), live_.read(start, {buffer.data(), count})}};
    bytes_read_ += window_.bytes.size();
    if (window_.holds(address)) return true;
  }
  return false;
}

bool StackMemory::is_unchanged(uint64_t address, size_t count) const {
  if (!copy_.holds(address) || count > end_of_copy() - address) return false;
  std::string now(count, '\0');
  return live_.read(address, now) == count &&
         std::ranges::equal(now, copy_.bytes.subspan(address - copy_.start, count));
}

}  // namespace furrow::unwind
