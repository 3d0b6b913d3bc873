// Prints one of each type that the C++ layer can save, as JSON.
#include <iostream>
#include <rocprofiler-sdk/cxx/serialization.hpp>

namespace sdk = rocprofiler::sdk;
using Json = cereal::MinimalJSONOutputArchive;

template <typename T>
void put(Json& json, const char* key, const T& value) {
  json(cereal::make_nvp(key, value));
}

// Zeroed, which leaves every string and list null.
#define BLANK(name) put(json, #name, rocprofiler_##name##_t{})

void blanks(Json& json) {
  BLANK(agent_v0);
  BLANK(buffer_tracing_correlation_id_retirement_record);
  BLANK(buffer_tracing_hip_api_record);
  BLANK(buffer_tracing_hsa_api_record);
  BLANK(buffer_tracing_kernel_dispatch_record);
  BLANK(buffer_tracing_marker_api_record);
  BLANK(buffer_tracing_memory_allocation_record);
  BLANK(buffer_tracing_memory_copy_record);
  BLANK(buffer_tracing_rccl_api_record);
  BLANK(buffer_tracing_rocdecode_api_record);
  BLANK(buffer_tracing_runtime_initialization_record);
  BLANK(buffer_tracing_scratch_memory_record);
  BLANK(callback_tracing_code_object_host_kernel_symbol_register_data);
  BLANK(callback_tracing_code_object_kernel_symbol_register_data);
  BLANK(callback_tracing_kernel_dispatch_data);
  BLANK(callback_tracing_memory_copy_data);
  BLANK(callback_tracing_ompt_data);
  BLANK(callback_tracing_runtime_initialization_data);
  BLANK(callback_tracing_scratch_memory_data);
  BLANK(dispatch_counting_service_data);
  BLANK(dispatch_counting_service_record);
  BLANK(pc_sampling_configuration);
  BLANK(record_dimension_info);
#if __has_include(<hsa/hsa_amd_tool.h>)
  put(json, "scratch_alloc_start", hsa_amd_event_scratch_alloc_start_t{});
  put(json, "scratch_alloc_end", hsa_amd_event_scratch_alloc_end_t{});
  put(json, "scratch_free_start", hsa_amd_event_scratch_free_start_t{});
  put(json, "scratch_free_end", hsa_amd_event_scratch_free_end_t{});
  put(json, "scratch_reclaim_start", hsa_amd_event_scratch_async_reclaim_start_t{});
  put(json, "scratch_reclaim_end", hsa_amd_event_scratch_async_reclaim_end_t{});
#endif
}

// A tool's own type, which takes in a record's keys.
struct Call {
  rocprofiler_callback_tracing_record_t record;
  rocprofiler_callback_tracing_marker_api_data_t payload;
  template <typename Archive>
  void save(Archive& ar) const {
    cereal::save(ar, record);
    ar(CEREAL_NVP(payload));
  }
};

template <typename Payload>
Payload returning(int64_t value) {
  Payload payload{};
  payload.size = 8;
  std::memcpy(&payload.retval, &value, sizeof value);
  return payload;
}

void calls(Json& json) {
  put(json, "call",
      Call{{{1},
            2,
            {3, {UINT64_MAX}},
            ROCPROFILER_CALLBACK_TRACING_MARKER_CORE_API,
            4,
            ROCPROFILER_CALLBACK_PHASE_EXIT,
            nullptr},
           returning<rocprofiler_callback_tracing_marker_api_data_t>(-1)});
  put(json, "hsa", returning<rocprofiler_callback_tracing_hsa_api_data_t>(0x100000005));
  put(json, "hip", returning<rocprofiler_callback_tracing_hip_api_data_t>(0x100000005));
  put(json, "rccl", returning<rocprofiler_callback_tracing_rccl_api_data_t>(6));
  put(json, "rocdecode", returning<rocprofiler_callback_tracing_rocdecode_api_data_t>(-7));
}

void unions(Json& json) {
  std::vector<rocprofiler_buffer_tracing_ompt_record_t> ompt(4);
  ompt[0].start_timestamp = 10;
  ompt[0].end_timestamp = 20;
  ompt[0].thread_id = 30;
  ompt[1].operation = ROCPROFILER_OMPT_ID_target_emi;
  ompt[1].target.device_num = 1;
  ompt[2].operation = ROCPROFILER_OMPT_ID_target_data_op_emi;
  ompt[2].target_data_op.bytes = 4096;
  ompt[3].operation = ROCPROFILER_OMPT_ID_target_submit_emi;
  ompt[3].target_kernel.requested_num_teams = 3;
  put(json, "ompt", ompt);

  std::vector<rocprofiler_buffer_tracing_page_migration_record_t> pages(
      ROCPROFILER_PAGE_MIGRATION_LAST);
  for (size_t at = 0; at < pages.size(); ++at)
    pages[at].operation = static_cast<rocprofiler_page_migration_operation_t>(at);
  pages[ROCPROFILER_PAGE_MIGRATION_PAGE_FAULT_START].args.page_fault_start = {1, {2}, 3};
  put(json, "pages", pages);

  std::vector<rocprofiler_callback_tracing_code_object_load_data_t> loads(3);
  loads[1].storage_type = ROCPROFILER_CODE_OBJECT_STORAGE_TYPE_FILE;
  loads[1].storage_file = 9;
  loads[2].storage_type = ROCPROFILER_CODE_OBJECT_STORAGE_TYPE_MEMORY;
  loads[2].memory_size = 64;
  put(json, "loads", loads);
}

void hardware(Json& json) {
  rocprofiler_agent_cache_t caches[2]{};
  caches[1].level = 2;
  caches[1].type.Value = 0b0101;
  rocprofiler_agent_mem_bank_t bank{};
  bank.size_in_bytes = uint64_t{1} << 36;
  rocprofiler_agent_io_link_t link{};
  link.flags.ui32.NoPeerToPeerDMA = 1;
  rocprofiler_agent_v0_t agent{};
  agent.name = "gfx\"90a";
  agent.capability.ui32.ASICRevision = 11;
  agent.grid_max_dim = {1, 2, 3};
  agent.caches = caches;
  agent.mem_banks = &bank;
  agent.io_links = &link;
  agent.caches_count = 2;
  agent.mem_banks_count = agent.io_links_count = 1;
  put(json, "agent", agent);

  put(json, "allocation",
      rocprofiler_callback_tracing_memory_allocation_data_t{1, 2, 3, {4}, {0xbeef}, 5});
  put(json, "counter", rocprofiler_counter_info_v0_t{{1}, "WAVES", nullptr, "SQ", "a+b", 0, 1});
  put(json, "reading", rocprofiler_record_counter_t{1, 2.5, 3, {}, {}});
  rocprofiler_pc_sampling_record_host_trap_v0_t sample{};
  sample.hw_id.workgroup_id = 5;
  sample.wave_in_group = 6;
  put(json, "sample", sample);
}

void names(Json& json) {
  put(json, "callback_names", sdk::get_callback_tracing_names());
  put(json, "buffer_names", sdk::get_buffer_tracing_names<const char*>());

  sdk::buffer_name_info_t<const char*> sparse;
  sparse.emplace(ROCPROFILER_BUFFER_TRACING_NONE, 1, "op");
  put(json, "sparse_names", sparse);
  std::ostringstream bytes;
  cereal::BinaryOutputArchive{bytes}(sparse, rocprofiler_dim3_t{1, 2, 3});
  const std::string binary = bytes.str();
  put(json, "binary", std::vector<unsigned>(binary.begin(), binary.end()));
}

int main() {
  Json json(std::cout, Json::Options{32, Json::Options::IndentChar::space, 1});
  for (const auto part : {blanks, calls, unions, hardware, names}) part(json);
}
