// The machine: node 0 is the CPU, and each further node a gfx90a GPU on PCIe.
#include <hsakmt.h>

#include <algorithm>
#include <string_view>

#include "clock.h"
#include "settings.h"

using bed::gpu_count;

namespace {

constexpr uint64_t kGiB = uint64_t{1} << 30;
constexpr uint64_t kGpuMemory = 16 * kGiB;
constexpr uint32_t kComputeUnits = 8, kSimdsPerUnit = 4, kLdsKiB = 64;

// The apertures are addresses that only a GPU uses.
constexpr struct {
  HSA_HEAPTYPE type;
  uint64_t bytes, aperture;
} kGpuBanks[] = {{HSA_HEAPTYPE_FRAME_BUFFER_PRIVATE, kGpuMemory, 0},
                 {HSA_HEAPTYPE_GPU_LDS, kLdsKiB * 1024, uint64_t{1} << 48},
                 {HSA_HEAPTYPE_GPU_SCRATCH, 4 * kGiB, uint64_t{2} << 48}};

void describe_cpu(HsaNodeProperties& node) {
  std::ranges::copy(std::string_view("Simulated CPU"), node.MarketingName);
  node.NumCPUCores = 2;
  node.NumMemoryBanks = 1;
  node.MaxEngineClockMhzCCompute = 3000;
}

void describe_gpu(HsaNodeProperties& node, uint32_t id) {
  std::ranges::copy(std::string_view("Simulated GPU"), node.MarketingName);
  node.EngineId.ui32 = {.uCode = 78, .Major = 9, .Minor = 0, .Stepping = 10};
  node.VendorId = 0x1002;
  node.DeviceId = 0x740f;
  node.LocationId = id << 8;
  node.UniqueID = 0xbed0 + id;
  node.NumMemoryBanks = std::size(kGpuBanks);
  node.LocalMemSize = kGpuMemory;
  node.LDSSizeInKB = kLdsKiB;
  node.NumFComputeCores = kComputeUnits * kSimdsPerUnit;
  node.NumSIMDPerCU = kSimdsPerUnit;
  node.NumCUPerArray = kComputeUnits;
  node.NumShaderBanks = node.NumArrays = 1;
  node.MaxWavesPerSIMD = 8;
  node.WaveFrontSize = 64;
  node.MaxSlotsScratchCU = 32;
  node.MaxEngineClockMhzFCompute = 1700;
  node.NumSdmaEngines = 2;
  node.NumSdmaQueuesPerEngine = 8;
  node.NumCpQueues = 24;
  node.Capability.ui32.DoorbellType = 2;  // 64 bits wide, holding the index of the last packet
  node.Capability.ui32.SRAM_EDCSupport = 1;
}

}  // namespace

// Without a GPU the kernel has no device to open.
HSAKMT_STATUS hsaKmtOpenKFD() {
  return gpu_count() > 0 ? HSAKMT_STATUS_SUCCESS : HSAKMT_STATUS_KERNEL_IO_CHANNEL_NOT_OPENED;
}

HSAKMT_STATUS hsaKmtGetVersion(HsaVersionInfo* version) {
  *version = {.KernelInterfaceMajorVersion = 1, .KernelInterfaceMinorVersion = 11};
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtAcquireSystemProperties(HsaSystemProperties* system) {
  *system = {};
  system->NumNodes = 1 + gpu_count();
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtReleaseSystemProperties() { return HSAKMT_STATUS_SUCCESS; }

HSAKMT_STATUS hsaKmtGetNodeProperties(HSAuint32 id, HsaNodeProperties* node) {
  if (id > gpu_count()) return HSAKMT_STATUS_INVALID_NODE_UNIT;
  *node = {};
  node->NumCaches = 2;
  node->NumIOLinks = gpu_count();
  id == 0 ? describe_cpu(*node) : describe_gpu(*node, id);
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtGetNodeMemoryProperties(HSAuint32 id, HSAuint32 count,
                                            HsaMemoryProperties* banks) {
  for (uint32_t at = 0; at < count; ++at) {
    HsaMemoryProperties& bank = banks[at] = {};
    bank.HeapType = id == 0 ? HSA_HEAPTYPE_SYSTEM : kGpuBanks[at].type;
    bank.SizeInBytes = id == 0 ? 32 * kGiB : kGpuBanks[at].bytes;
    bank.VirtualBaseAddress = id == 0 ? 0 : kGpuBanks[at].aperture;
    bank.Width = 4096;
    bank.MemoryClockMax = 1600;
  }
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtGetNodeCacheProperties(HSAuint32 id, HSAuint32, HSAuint32 count,
                                           HsaCacheProperties* caches) {
  for (uint32_t at = 0; at < count; ++at) {
    HsaCacheProperties& cache = caches[at] = {};
    cache.CacheLevel = at + 1;
    cache.CacheSize = at == 0 ? 16 : 8192;
    cache.CacheLineSize = 64;
    cache.CacheType.ui32.Data = 1;
    cache.CacheType.ui32.CPU = id == 0;
    cache.CacheType.ui32.HSACU = id != 0;
  }
  return HSAKMT_STATUS_SUCCESS;
}

// Each node is linked to every other.
HSAKMT_STATUS hsaKmtGetNodeIoLinkProperties(HSAuint32 id, HSAuint32 count,
                                            HsaIoLinkProperties* links) {
  for (uint32_t at = 0; at < count; ++at) {
    HsaIoLinkProperties& link = links[at] = {};
    link.IoLinkType = HSA_IOLINKTYPE_PCIEXPRESS;
    link.NodeFrom = id;
    link.NodeTo = at < id ? at : at + 1;
    link.Weight = 20;
  }
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtGetTileConfig(HSAuint32, HsaGpuTileConfig* config) {
  config->NumTileConfigs = config->NumMacroTileConfigs = config->NumBanks = config->NumRanks = 0;
  config->GbAddrConfig = 0x2a114042;  // as on Vega
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtGetXNACKMode(HSAint32* enabled) {
  *enabled = 0;
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtGetClockCounters(HSAuint32 id, HsaClockCounters* counters) {
  const uint64_t now = bed::now_ns();
  *counters = {.GPUClockCounter = id == 0 ? 0 : bed::gpu_ticks(now),
               .CPUClockCounter = bed::now_ns(CLOCK_MONOTONIC_RAW),
               .SystemClockCounter = now,
               .SystemClockFrequencyHz = bed::kNsPerSecond};
  return HSAKMT_STATUS_SUCCESS;
}
