// Where the HSA runtime's tables keep their entries.
#pragma once

#include <rocprofiler-sdk/hsa/api_id.h>

#include <array>
#include <cstdint>
#include <span>

namespace furrow::amd {

// How each table starts. One word for each entry follows.
struct HsaTableHeader {
  static constexpr uint32_t kNewestRootVersion = 3;
  static constexpr uint32_t kNewestTableVersion = 2;

  template <typename Entry>
  std::span<Entry> entries() {
    if (bytes < sizeof *this) return {};
    return {reinterpret_cast<Entry*>(this + 1), (bytes - sizeof *this) / sizeof(void*)};
  }

  // Null if the table is too short.
  template <typename Entry>
  Entry* entry(size_t index) {
    return index < entries<Entry>().size() ? &entries<Entry>()[index] : nullptr;
  }

  // For the AMD extension table, whose version 1 gained entries in its middle, which only its
  // length shows. Null if this one lacks the operation.
  template <typename Entry>
  Entry* amd_entry(size_t id) {
    struct Insertion {
      size_t first_id;
      size_t last_id;
      size_t length_since;
    };
    constexpr std::array kInsertions = {
        Insertion{ROCPROFILER_HSA_AMD_EXT_API_ID_hsa_amd_spm_acquire,
                  ROCPROFILER_HSA_AMD_EXT_API_ID_hsa_amd_spm_set_dest_buffer, 51},  // ROCm 5.5
        Insertion{ROCPROFILER_HSA_AMD_EXT_API_ID_hsa_amd_memory_async_copy_on_engine,
                  ROCPROFILER_HSA_AMD_EXT_API_ID_hsa_amd_memory_copy_engine_status, 55},  // 5.6
    };
    size_t index = id;
    for (const auto& [first_id, last_id, length_since] : kInsertions) {
      if (major_version != 1 || entries<Entry>().size() >= length_since || id < first_id) continue;
      if (id <= last_id) return nullptr;
      index -= last_id - first_id + 1;
    }
    return entry<Entry>(index);
  }

  uint32_t major_version;  // 0 for an extension that is not loaded
  uint32_t bytes;
  uint32_t step;
  uint32_t reserved;
};

}  // namespace furrow::amd
