#include "memory.h"

#include <hsakmt.h>
#include <sys/mman.h>

#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <vector>

namespace bed {
namespace {

struct Block {
  HsaPointerInfo info{};
  std::vector<uint32_t> mapped_nodes;
  int registrations = 0;
};

// A runtime that shuts down frees signals and rings that a queue may still use. That must not
// crash the host, so the latest blocks to be freed lose their pages but keep their addresses.
constexpr size_t kBlocksKeptMapped = 256;

struct Memory {
  std::mutex lock;
  std::map<uint64_t, Block> allocated, registered;
  std::deque<std::span<std::byte>> freed;
  std::atomic<uint64_t> frees = 0;

  Block* find(const void* pointer) {
    const auto address = reinterpret_cast<uint64_t>(pointer);
    for (auto* blocks : {&allocated, &registered}) {
      auto after = blocks->upper_bound(address);
      if (after == blocks->begin()) continue;
      auto& [start, block] = *--after;
      if (address - start < block.info.SizeInBytes) return &block;
    }
    return nullptr;
  }
};

Memory& memory = *new Memory;  // never destroyed: queues run while the process exits

void describe(Block& block, HSA_POINTER_TYPE type, void* start, uint64_t bytes, HsaMemFlags flags) {
  block.info.Type = type;
  block.info.MemFlags = flags;
  block.info.CPUAddress = start;
  block.info.GPUAddress = reinterpret_cast<uint64_t>(start);
  block.info.SizeInBytes = std::max(block.info.SizeInBytes, bytes);
}

}  // namespace

std::span<const std::byte> allocation_at(uint64_t address) {
  const std::lock_guard hold(memory.lock);
  const Block* block = memory.find(reinterpret_cast<void*>(address));
  if (!block) return {};
  return {static_cast<const std::byte*>(block->info.CPUAddress), block->info.SizeInBytes};
}

uint64_t frees_so_far() { return memory.frees; }

}  // namespace bed

using bed::memory;

HSAKMT_STATUS hsaKmtAllocMemory(HSAuint32 node, HSAuint64 bytes, HsaMemFlags flags, void** start) {
  const int access = flags.ui32.Scratch ? PROT_NONE : PROT_READ | PROT_WRITE;
  void* pages = mmap(nullptr, bytes, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) return HSAKMT_STATUS_NO_MEMORY;
  const std::lock_guard hold(memory.lock);
  bed::Block& block = memory.allocated[reinterpret_cast<uint64_t>(pages)];
  describe(block, HSA_POINTER_ALLOCATED, pages, bytes, flags);
  block.info.Node = node;
  *start = pages;
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtFreeMemory(void* start, HSAuint64) {
  const std::lock_guard hold(memory.lock);
  const auto entry = memory.allocated.extract(reinterpret_cast<uint64_t>(start));
  if (!entry) return HSAKMT_STATUS_INVALID_PARAMETER;
  const uint64_t bytes = entry.mapped().info.SizeInBytes;
  madvise(start, bytes, MADV_DONTNEED);
  memory.freed.emplace_back(static_cast<std::byte*>(start), bytes);
  if (memory.freed.size() > bed::kBlocksKeptMapped) {
    munmap(memory.freed.front().data(), memory.freed.front().size());
    memory.freed.pop_front();
  }
  ++memory.frees;
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtRegisterMemoryWithFlags(void* start, HSAuint64 bytes, HsaMemFlags flags) {
  const std::lock_guard hold(memory.lock);
  bed::Block& block = memory.registered[reinterpret_cast<uint64_t>(start)];
  describe(block, HSA_POINTER_REGISTERED_USER, start, bytes, flags);
  ++block.registrations;
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtDeregisterMemory(void* start) {
  const std::lock_guard hold(memory.lock);
  const auto entry = memory.registered.find(reinterpret_cast<uint64_t>(start));
  if (entry == memory.registered.end()) return HSAKMT_STATUS_MEMORY_NOT_REGISTERED;
  if (--entry->second.registrations == 0) memory.registered.erase(entry);
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtMapMemoryToGPUNodes(void* start, HSAuint64, HSAuint64* gpu_address,
                                        HsaMemMapFlags, HSAuint64 count, HSAuint32* nodes) {
  const std::lock_guard hold(memory.lock);
  bed::Block* block = memory.find(start);
  if (!block) return HSAKMT_STATUS_INVALID_PARAMETER;
  block->mapped_nodes.assign(nodes, nodes + count);
  if (gpu_address) *gpu_address = reinterpret_cast<uint64_t>(start);
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtMapMemoryToGPU(void* start, HSAuint64 bytes, HSAuint64* gpu_address) {
  return hsaKmtMapMemoryToGPUNodes(start, bytes, gpu_address, {}, 0, nullptr);
}

HSAKMT_STATUS hsaKmtUnmapMemoryToGPU(void* start) {
  return hsaKmtMapMemoryToGPU(start, 0, nullptr);
}

HSAKMT_STATUS hsaKmtQueryPointerInfo(const void* pointer, HsaPointerInfo* info) {
  const std::lock_guard hold(memory.lock);
  const bed::Block* block = memory.find(pointer);
  *info = block ? block->info : HsaPointerInfo{};
  if (!block) return HSAKMT_STATUS_ERROR;
  info->NMappedNodes = static_cast<uint32_t>(block->mapped_nodes.size());
  info->MappedNodes = block->mapped_nodes.data();
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtSetMemoryUserData(const void* pointer, void* data) {
  const std::lock_guard hold(memory.lock);
  bed::Block* block = memory.find(pointer);
  if (!block) return HSAKMT_STATUS_ERROR;
  block->info.UserData = data;
  return HSAKMT_STATUS_SUCCESS;
}
