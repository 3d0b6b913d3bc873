// Saves hardware counters and PC samples. Part of Furrow; MIT licence.
#pragma once

#include <rocprofiler-sdk/cxx/details/save.hpp>

ROCPROFILER_SDK_CEREAL_NAMESPACE_BEGIN

FURROW_SAVE(rocprofiler_counter_info_v0_t) {
  FURROW_FIELDS(id, is_constant, is_derived, name, description, block, expression);
}

FURROW_SAVE(rocprofiler_record_dimension_info_t) { FURROW_FIELDS(id, instance_size, name); }
FURROW_SAVE(rocprofiler_record_counter_t) { FURROW_FIELDS(id, counter_value, dispatch_id); }

FURROW_SAVE(rocprofiler_dispatch_counting_service_data_t) {
  FURROW_FIELDS(size, correlation_id, start_timestamp, end_timestamp, dispatch_info);
}

FURROW_SAVE(rocprofiler_dispatch_counting_service_record_t) {
  FURROW_FIELDS(size, num_records, correlation_id, start_timestamp, end_timestamp, dispatch_info);
}

FURROW_SAVE(rocprofiler_pc_sampling_configuration_t) {
  FURROW_FIELDS(method, unit, min_interval, max_interval, flags);
}

FURROW_SAVE(rocprofiler_pc_t) { FURROW_FIELDS(code_object_id, code_object_offset); }

FURROW_SAVE(rocprofiler_pc_sampling_hw_id_v0_t) {
  FURROW_FIELDS(chiplet, wave_id, simd_id, pipe_id, cu_or_wgp_id, shader_array_id,
                shader_engine_id);
  // The space is in AMD's key, and so in the readers of its files.
  ar(make_nvp("workgroup_id ", furrow_details::saved(data.workgroup_id)));
  FURROW_FIELDS(vm_id, queue_id, microengine_id);
}

FURROW_SAVE(rocprofiler_pc_sampling_record_host_trap_v0_t) {
  FURROW_FIELDS(hw_id, pc, exec_mask, timestamp, dispatch_id);
  ar(make_nvp("corr_id", data.correlation_id), make_nvp("wrkgrp_id", data.workgroup_id),
     make_nvp("wave_in_grp", furrow_details::saved(data.wave_in_group)));
}

ROCPROFILER_SDK_CEREAL_NAMESPACE_END
