// Saves API calls, OpenMP events and name tables. Part of Furrow; MIT licence.
#pragma once

#include <rocprofiler-sdk/cxx/details/save.hpp>
#include <rocprofiler-sdk/cxx/name_info.hpp>

ROCPROFILER_SDK_CEREAL_NAMESPACE_BEGIN

FURROW_SAVE(rocprofiler_marker_api_retval_t) { FURROW_FIELDS(int64_t_retval); }
FURROW_SAVE(rocprofiler_hsa_api_retval_t) { FURROW_FIELDS(uint64_t_retval); }
FURROW_SAVE(rocprofiler_hip_api_retval_t) { FURROW_FIELDS(hipError_t_retval); }
FURROW_SAVE(rocprofiler_rccl_api_retval_t) { FURROW_FIELDS(ncclResult_t_retval); }
FURROW_SAVE(rocprofiler_rocdecode_api_retval_t) { FURROW_FIELDS(rocDecStatus_retval); }

FURROW_SAVE(rocprofiler_callback_tracing_record_t) {
  FURROW_FIELDS(context_id, thread_id, kind, operation, correlation_id, phase);
}

// No arguments: a payload does not say which operation it is from.
FURROW_SAVE(rocprofiler_callback_tracing_marker_api_data_t) { FURROW_FIELDS(size, retval); }
FURROW_SAVE(rocprofiler_callback_tracing_hsa_api_data_t) { FURROW_FIELDS(size, retval); }
FURROW_SAVE(rocprofiler_callback_tracing_hip_api_data_t) { FURROW_FIELDS(size, retval); }
FURROW_SAVE(rocprofiler_callback_tracing_rccl_api_data_t) { FURROW_FIELDS(size, retval); }
FURROW_SAVE(rocprofiler_callback_tracing_rocdecode_api_data_t) { FURROW_FIELDS(size, retval); }
FURROW_SAVE(rocprofiler_callback_tracing_ompt_data_t) { FURROW_FIELDS(size); }

template <typename Archive, typename Record>
void save_buffer_tracing_api_record(Archive& ar, const Record& data) {
  FURROW_FIELDS(size, kind, operation, correlation_id, start_timestamp, end_timestamp, thread_id);
}

FURROW_SAVE(rocprofiler_buffer_tracing_marker_api_record_t) {
  save_buffer_tracing_api_record(ar, data);
}
FURROW_SAVE(rocprofiler_buffer_tracing_hsa_api_record_t) {
  save_buffer_tracing_api_record(ar, data);
}
FURROW_SAVE(rocprofiler_buffer_tracing_hip_api_record_t) {
  save_buffer_tracing_api_record(ar, data);
}
FURROW_SAVE(rocprofiler_buffer_tracing_rccl_api_record_t) {
  save_buffer_tracing_api_record(ar, data);
}
FURROW_SAVE(rocprofiler_buffer_tracing_rocdecode_api_record_t) {
  save_buffer_tracing_api_record(ar, data);
}

FURROW_SAVE(rocprofiler_buffer_tracing_ompt_target_t) {
  FURROW_FIELDS(kind);
  ar(make_nvp("device", data.device_num));
  FURROW_FIELDS(task_id, target_id);
}

FURROW_SAVE(rocprofiler_buffer_tracing_ompt_target_data_op_t) {
  FURROW_FIELDS(host_op_id, optype, src_device_num, dst_device_num, bytes);
}

FURROW_SAVE(rocprofiler_buffer_tracing_ompt_target_kernel_t) {
  FURROW_FIELDS(host_op_id, device_num, requested_num_teams);
}

FURROW_SAVE(rocprofiler_buffer_tracing_ompt_record_t) {
  save_buffer_tracing_api_record(ar, data);
  switch (data.operation) {
    case ROCPROFILER_OMPT_ID_target_emi: FURROW_FIELDS(target); break;
    case ROCPROFILER_OMPT_ID_target_data_op_emi: FURROW_FIELDS(target_data_op); break;
    case ROCPROFILER_OMPT_ID_target_submit_emi: FURROW_FIELDS(target_kernel); break;
    default: break;
  }
}

FURROW_SAVE(rocprofiler_buffer_tracing_correlation_id_retirement_record_t) {
  FURROW_FIELDS(size, kind, timestamp, internal_correlation_id);
}

FURROW_SAVE(rocprofiler_callback_tracing_runtime_initialization_data_t) {
  FURROW_FIELDS(size, version, instance);
}

FURROW_SAVE(rocprofiler_buffer_tracing_runtime_initialization_record_t) {
  FURROW_FIELDS(size, kind, operation, correlation_id, timestamp, thread_id, version, instance);
}

template <typename Archive, typename Kind, typename Name>
void save(Archive& ar, const ::rocprofiler::sdk::utility::name_info_impl<Kind, Name>& data) {
  std::vector<std::string> operations;
  for (const auto& name : data.operations) operations.push_back(furrow_details::saved(name));
  ar(make_nvp("kind", furrow_details::saved(data.name)), make_nvp("operations", operations));
}

template <typename Archive, typename Kind, typename Name>
void save(Archive& ar, const ::rocprofiler::sdk::utility::name_info<Kind, Name>& data) {
  ar(make_size_tag(static_cast<size_type>(data.size())));
  for (const auto& kind : data) ar(kind);
}

ROCPROFILER_SDK_CEREAL_NAMESPACE_END
