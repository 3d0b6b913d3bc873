#include "record/unwind/memory.h"

#include <sys/uio.h>

#include <algorithm>

namespace furrow::unwind {

size_t ProcessMemory::read(uint64_t address, std::span<char> buffer) const {
  const iovec here{buffer.data(), buffer.size()};
  const iovec there{reinterpret_cast<void*>(address), buffer.size()};
  return static_cast<size_t>(std::max<ssize_t>(process_vm_readv(pid_, &here, 1, &there, 1, 0), 0));
}

}  // namespace furrow::unwind
