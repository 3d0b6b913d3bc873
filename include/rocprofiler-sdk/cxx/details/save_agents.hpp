// Saves agents, with their memory, caches and links. Part of Furrow; MIT licence.
#pragma once

#include <rocprofiler-sdk/cxx/details/save.hpp>

ROCPROFILER_SDK_CEREAL_NAMESPACE_BEGIN

FURROW_SAVE(HsaCacheType) { FURROW_FIELDS_OF(data.ui32, Data, Instruction, CPU, HSACU); }
FURROW_SAVE(HSA_MEMORYPROPERTY) { FURROW_FIELDS_OF(data.ui32, HotPluggable, NonVolatile); }
FURROW_SAVE(HSA_ENGINE_ID) { FURROW_FIELDS_OF(data.ui32, uCode, Major, Minor, Stepping); }
FURROW_SAVE(HSA_ENGINE_VERSION) { FURROW_FIELDS(uCodeSDMA, uCodeRes); }

FURROW_SAVE(HSA_LINKPROPERTY) {
  FURROW_FIELDS_OF(data.ui32, Override, NonCoherent, NoAtomics32bit, NoAtomics64bit,
                   NoPeerToPeerDMA);
}

FURROW_SAVE(HSA_CAPABILITY) {
  FURROW_FIELDS_OF(data.ui32, HotPluggable, HSAMMUPresent, SharedWithGraphics, QueueSizePowerOfTwo,
                   QueueSize32bit, QueueIdleEvent, VALimit, WatchPointsSupported);
  FURROW_FIELDS_OF(data.ui32, WatchPointsTotalBits, DoorbellType, AQLQueueDoubleMap,
                   DebugTrapSupported, WaveLaunchTrapOverrideSupported, WaveLaunchModeSupported,
                   PreciseMemoryOperationsSupported, DEPRECATED_SRAM_EDCSupport);
  FURROW_FIELDS_OF(data.ui32, Mem_EDCSupport, RASEventNotify, ASICRevision, SRAM_EDCSupport,
                   SVMAPISupported, CoherentHostAccess, DebugSupportedFirmware);
}

FURROW_SAVE(rocprofiler_agent_mem_bank_t) {
  FURROW_FIELDS(heap_type, flags, width, mem_clk_max, size_in_bytes);
}

FURROW_SAVE(rocprofiler_agent_cache_t) {
  FURROW_FIELDS(processor_id_low, size, level, cache_line_size, cache_lines_per_tag, association,
                latency, type);
}

FURROW_SAVE(rocprofiler_agent_io_link_t) {
  FURROW_FIELDS(type, version_major, version_minor, node_from, node_to, weight, min_latency);
  FURROW_FIELDS(max_latency, min_bandwidth, max_bandwidth, recommended_transfer_size, flags);
}

namespace furrow_details {

template <typename T>
std::vector<T> list_of(const T* first, size_t count) {
  return first != nullptr ? std::vector<T>(first, first + count) : std::vector<T>{};
}

}  // namespace furrow_details

FURROW_SAVE(rocprofiler_agent_v0_t) {
  FURROW_FIELDS(size, id, type, cpu_cores_count, simd_count, mem_banks_count, caches_count);
  FURROW_FIELDS(io_links_count, cpu_core_id_base, simd_id_base, max_waves_per_simd, lds_size_in_kb);
  FURROW_FIELDS(gds_size_in_kb, num_gws, wave_front_size, num_xcc, cu_count, array_count);
  FURROW_FIELDS(num_shader_banks, simd_arrays_per_engine, cu_per_simd_array, simd_per_cu);
  FURROW_FIELDS(max_slots_scratch_cu, gfx_target_version, vendor_id, device_id, location_id);
  FURROW_FIELDS(domain, drm_render_minor, num_sdma_engines, num_sdma_xgmi_engines);
  FURROW_FIELDS(num_sdma_queues_per_engine, num_cp_queues, max_engine_clk_ccompute);
  FURROW_FIELDS(max_engine_clk_fcompute, sdma_fw_version, fw_version, capability, cu_per_engine);
  FURROW_FIELDS(max_waves_per_cu, family_id, workgroup_max_size, grid_max_size, local_mem_size);
  FURROW_FIELDS(hive_id, gpu_id, workgroup_max_dim, grid_max_dim);
  FURROW_FIELDS(name, vendor_name, product_name, model_name, node_id, logical_node_id);
  ar(make_nvp("mem_banks", furrow_details::list_of(data.mem_banks, data.mem_banks_count)),
     make_nvp("caches", furrow_details::list_of(data.caches, data.caches_count)),
     make_nvp("io_links", furrow_details::list_of(data.io_links, data.io_links_count)));
}

ROCPROFILER_SDK_CEREAL_NAMESPACE_END
