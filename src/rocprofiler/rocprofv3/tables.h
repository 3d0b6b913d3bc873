// What upstream can trace, and the tables that its files sort the records into.
#pragma once

#include <rocprofiler-sdk/buffer_tracing.h>

#include <array>
#include <string_view>

#include "common/model/domains.h"

namespace furrow::rocprofv3 {

using Kind = rocprofiler_buffer_tracing_kind_t;

// In the order of upstream's summaries.
enum class Table : uint8_t { kHsa, kHip, kMarker, kKernel, kCopy, kScratch, kRccl, kAllocation };

struct TableSpec {
  Table table;
  std::string_view title;  // in summaries; in lower case, the key in JSON
  std::string_view file;
  Domain domain;
  size_t record_bytes;
};

inline constexpr std::array kTables = {
    TableSpec{Table::kHsa, "HSA_API", "hsa_api", Domain::kHsa,
              sizeof(rocprofiler_buffer_tracing_hsa_api_record_t)},
    TableSpec{Table::kHip, "HIP_API", "hip_api", Domain::kHip,
              sizeof(rocprofiler_buffer_tracing_hip_api_record_t)},
    TableSpec{Table::kMarker, "MARKER_API", "marker_api", Domain::kRoctx,
              sizeof(rocprofiler_buffer_tracing_marker_api_record_t)},
    TableSpec{Table::kKernel, "KERNEL_DISPATCH", "kernel", Domain::kKernel,
              sizeof(rocprofiler_buffer_tracing_kernel_dispatch_record_t)},
    TableSpec{Table::kCopy, "MEMORY_COPY", "memory_copy", Domain::kCopy,
              sizeof(rocprofiler_buffer_tracing_memory_copy_record_t)},
    TableSpec{Table::kScratch, "SCRATCH_MEMORY", "scratch_memory", Domain::kAlloc,
              sizeof(rocprofiler_buffer_tracing_scratch_memory_record_t)},
    TableSpec{Table::kRccl, "RCCL_API", "rccl_api", Domain::kRccl,
              sizeof(rocprofiler_buffer_tracing_rccl_api_record_t)},
    TableSpec{Table::kAllocation, "MEMORY_ALLOCATION", "memory_allocation", Domain::kAlloc,
              sizeof(rocprofiler_buffer_tracing_memory_allocation_record_t)},
};

constexpr const TableSpec& spec_of(Table table) { return kTables[static_cast<size_t>(table)]; }

template <typename Value>
struct ByTable : std::array<Value, kTables.size()> {
  Value& operator[](Table table) { return this->at(static_cast<size_t>(table)); }
  const Value& operator[](Table table) const { return this->at(static_cast<size_t>(table)); }
};

struct Service {
  Kind kind;
  Table table;
  std::string_view config_key;
  std::string_view flags;  // those that turn it on, besides --sys-trace
};

inline constexpr std::array kServices = {
    Service{ROCPROFILER_BUFFER_TRACING_KERNEL_DISPATCH, Table::kKernel, "kernel_trace",
            "kernel-trace runtime-trace"},
    Service{ROCPROFILER_BUFFER_TRACING_HSA_CORE_API, Table::kHsa, "hsa_core_api_trace",
            "hsa-core-trace hsa-trace"},
    Service{ROCPROFILER_BUFFER_TRACING_HSA_AMD_EXT_API, Table::kHsa, "hsa_amd_ext_api_trace",
            "hsa-amd-trace hsa-trace"},
    Service{ROCPROFILER_BUFFER_TRACING_HSA_IMAGE_EXT_API, Table::kHsa, "hsa_image_ext_api_trace",
            "hsa-image-trace hsa-trace"},
    Service{ROCPROFILER_BUFFER_TRACING_HSA_FINALIZE_EXT_API, Table::kHsa,
            "hsa_finalizer_ext_api_trace", "hsa-finalizer-trace hsa-trace"},
    Service{ROCPROFILER_BUFFER_TRACING_MARKER_CORE_API, Table::kMarker, "marker_api_trace",
            "marker-trace runtime-trace kokkos-trace"},
    Service{ROCPROFILER_BUFFER_TRACING_MEMORY_COPY, Table::kCopy, "memory_copy_trace",
            "memory-copy-trace runtime-trace"},
    Service{ROCPROFILER_BUFFER_TRACING_MEMORY_ALLOCATION, Table::kAllocation,
            "memory_allocation_trace", "memory-allocation-trace runtime-trace"},
    Service{ROCPROFILER_BUFFER_TRACING_SCRATCH_MEMORY, Table::kScratch, "scratch_memory_trace",
            "scratch-memory-trace runtime-trace"},
    Service{ROCPROFILER_BUFFER_TRACING_HIP_RUNTIME_API, Table::kHip, "hip_runtime_api_trace",
            "hip-runtime-trace hip-trace runtime-trace"},
    Service{ROCPROFILER_BUFFER_TRACING_HIP_COMPILER_API, Table::kHip, "hip_compiler_api_trace",
            "hip-compiler-trace hip-trace"},
    Service{ROCPROFILER_BUFFER_TRACING_RCCL_API, Table::kRccl, "rccl_api_trace",
            "rccl-trace runtime-trace"},
};

}  // namespace furrow::rocprofv3
