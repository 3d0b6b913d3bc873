#include "record/unwind/memory.h"

#include <sys/uio.h>

#include <algorithm>

namespace furrow::unwind {

void Memory::read_all(std::span<Piece> pieces) const {
  for (auto& [address, buffer] : pieces) buffer = buffer.first(read(address, buffer));
}

size_t ProcessMemory::read(uint64_t address, std::span<char> buffer) const {
  const iovec here{buffer.data(), buffer.size()};
  const iovec there{reinterpret_cast<void*>(address), buffer.size()};
  return static_cast<size_t>(std::max<ssize_t>(process_vm_readv(pid_, &here, 1, &there, 1, 0), 0));
}

void ProcessMemory::read_all(std::span<Piece> pieces) const {
  constexpr size_t kMostAtOnce = 256;
  iovec here[kMostAtOnce], there[kMostAtOnce];
  while (!pieces.empty()) {
    const size_t count = std::min(pieces.size(), kMostAtOnce);
    for (size_t at = 0; at < count; ++at) {
      here[at] = {pieces[at].buffer.data(), pieces[at].buffer.size()};
      there[at] = {reinterpret_cast<void*>(pieces[at].address), pieces[at].buffer.size()};
    }
    auto left = static_cast<size_t>(
        std::max<ssize_t>(process_vm_readv(pid_, here, count, there, count, 0), 0));
    size_t done = 0;
    while (done < count && left >= pieces[done].buffer.size()) left -= pieces[done++].buffer.size();
    // The kernel stops at the first byte that it cannot read.
    if (done < count) {
      pieces[done].buffer = pieces[done].buffer.first(left);
      ++done;
    }
    pieces = pieces.subspan(done);
  }
}

}  // namespace furrow::unwind
