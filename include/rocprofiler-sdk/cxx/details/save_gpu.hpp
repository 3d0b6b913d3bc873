// Saves code objects, kernel launches and the GPU's memory events. Part of Furrow; MIT licence.
#pragma once

#include <rocprofiler-sdk/cxx/details/save.hpp>
#include <rocprofiler-sdk/cxx/utility.hpp>

ROCPROFILER_SDK_CEREAL_NAMESPACE_BEGIN

FURROW_SAVE(rocprofiler_callback_tracing_code_object_load_data_t) {
  FURROW_FIELDS(size, code_object_id, agent_id, uri, load_base, load_size, load_delta,
                storage_type);
  switch (data.storage_type) {
    case ROCPROFILER_CODE_OBJECT_STORAGE_TYPE_FILE: FURROW_FIELDS(storage_file); break;
    case ROCPROFILER_CODE_OBJECT_STORAGE_TYPE_MEMORY:
      FURROW_FIELDS(memory_base, memory_size);
      break;
    default: break;
  }
}

FURROW_SAVE(rocprofiler_callback_tracing_code_object_kernel_symbol_register_data_t) {
  FURROW_FIELDS(size, kernel_id, code_object_id, kernel_name, kernel_object, kernarg_segment_size);
  FURROW_FIELDS(kernarg_segment_alignment, group_segment_size, private_segment_size, sgpr_count);
  FURROW_FIELDS(arch_vgpr_count, accum_vgpr_count, kernel_code_entry_byte_offset, kernel_address);
}

FURROW_SAVE(rocprofiler_callback_tracing_code_object_host_kernel_symbol_register_data_t) {
  FURROW_FIELDS(size, host_function_id, kernel_id, code_object_id, host_function, modules);
  FURROW_FIELDS(device_function, thread_limit, thread_ids, block_ids, block_dims, grid_dims);
  FURROW_FIELDS(workgroup_size);
}

FURROW_SAVE(rocprofiler_callback_tracing_kernel_dispatch_data_t) {
  FURROW_FIELDS(size, start_timestamp, end_timestamp, dispatch_info);
}

FURROW_SAVE(rocprofiler_buffer_tracing_kernel_dispatch_record_t) {
  FURROW_FIELDS(size, kind, operation, thread_id, correlation_id, start_timestamp, end_timestamp);
  FURROW_FIELDS(dispatch_info);
}

FURROW_SAVE(rocprofiler_callback_tracing_memory_copy_data_t) {
  FURROW_FIELDS(size, start_timestamp, end_timestamp, dst_agent_id, src_agent_id, bytes);
}

FURROW_SAVE(rocprofiler_buffer_tracing_memory_copy_record_t) {
  FURROW_FIELDS(size, kind, operation, thread_id, correlation_id, start_timestamp, end_timestamp);
  FURROW_FIELDS(dst_agent_id, src_agent_id, bytes);
}

namespace furrow_details {

template <typename Archive, typename Allocation>
void save_allocation(Archive& ar, const Allocation& data) {
  FURROW_FIELDS(start_timestamp, end_timestamp, agent_id);
  ar(make_nvp("address", ::rocprofiler::sdk::utility::as_hex(data.address.handle, 16)));
  FURROW_FIELDS(allocation_size);
}

}  // namespace furrow_details

FURROW_SAVE(rocprofiler_callback_tracing_memory_allocation_data_t) {
  FURROW_FIELDS(size);
  furrow_details::save_allocation(ar, data);
}

FURROW_SAVE(rocprofiler_buffer_tracing_memory_allocation_record_t) {
  FURROW_FIELDS(size, kind, operation, thread_id, correlation_id);
  furrow_details::save_allocation(ar, data);
}

FURROW_SAVE(rocprofiler_callback_tracing_scratch_memory_data_t) {
  FURROW_FIELDS(size, agent_id, queue_id, flags, args_kind);
}

FURROW_SAVE(rocprofiler_buffer_tracing_scratch_memory_record_t) {
  FURROW_FIELDS(size, kind, operation, agent_id, queue_id, thread_id);
  FURROW_FIELDS(start_timestamp, end_timestamp, correlation_id, flags);
}

FURROW_SAVE(rocprofiler_page_migration_page_migrate_start_t) {
  FURROW_FIELDS(start_addr, end_addr, from_agent, to_agent, prefetch_agent, preferred_agent,
                trigger);
}
FURROW_SAVE(rocprofiler_page_migration_page_migrate_end_t) {
  FURROW_FIELDS(start_addr, end_addr, from_agent, to_agent, trigger, error_code);
}
FURROW_SAVE(rocprofiler_page_migration_page_fault_start_t) {
  FURROW_FIELDS(read_fault, agent_id, address);
}
FURROW_SAVE(rocprofiler_page_migration_page_fault_end_t) {
  FURROW_FIELDS(migrated, agent_id, address);
}
FURROW_SAVE(rocprofiler_page_migration_queue_eviction_t) { FURROW_FIELDS(agent_id, trigger); }
FURROW_SAVE(rocprofiler_page_migration_queue_restore_t) { FURROW_FIELDS(rescheduled, agent_id); }
FURROW_SAVE(rocprofiler_page_migration_unmap_from_gpu_t) {
  FURROW_FIELDS(start_addr, end_addr, agent_id, trigger);
}
FURROW_SAVE(rocprofiler_page_migration_dropped_event_t) { FURROW_FIELDS(dropped_events_count); }

FURROW_SAVE(rocprofiler_buffer_tracing_page_migration_record_t) {
  FURROW_FIELDS(size, kind, operation, timestamp, pid);
#define FURROW_CASE(name, member) \
  case ROCPROFILER_PAGE_MIGRATION_##name: FURROW_FIELDS_OF(data.args, member); break
  switch (data.operation) {
    FURROW_CASE(PAGE_MIGRATE_START, page_migrate_start);
    FURROW_CASE(PAGE_MIGRATE_END, page_migrate_end);
    FURROW_CASE(PAGE_FAULT_START, page_fault_start);
    FURROW_CASE(PAGE_FAULT_END, page_fault_end);
    FURROW_CASE(QUEUE_EVICTION, queue_eviction);
    FURROW_CASE(QUEUE_RESTORE, queue_restore);
    FURROW_CASE(UNMAP_FROM_GPU, unmap_from_gpu);
    FURROW_CASE(DROPPED_EVENT, dropped_event);
    default: break;
  }
#undef FURROW_CASE
}

// The stand-in for a queue has no members.
#if FURROW_HSA_VERSION != 0
FURROW_SAVE(hsa_queue_t) { ar(make_nvp("queue_id", data.id)); }
#endif

#if FURROW_HSA_VERSION != 0 && __has_include(<hsa/hsa_amd_tool.h>)
namespace furrow_details {

template <typename Archive>
void save_queue(Archive& ar, const hsa_queue_t* queue) {
  ar(make_nvp("queue_id", queue != nullptr ? *queue : hsa_queue_t{}));
}

}  // namespace furrow_details

FURROW_SAVE(hsa_amd_event_scratch_alloc_start_t) {
  furrow_details::save_queue(ar, data.queue);
  FURROW_FIELDS(dispatch_id);
}
FURROW_SAVE(hsa_amd_event_scratch_alloc_end_t) {
  furrow_details::save_queue(ar, data.queue);
  FURROW_FIELDS(dispatch_id, size, num_slots, flags);
}
FURROW_SAVE(hsa_amd_event_scratch_free_start_t) { furrow_details::save_queue(ar, data.queue); }
FURROW_SAVE(hsa_amd_event_scratch_free_end_t) {
  furrow_details::save_queue(ar, data.queue);
  FURROW_FIELDS(flags);
}
FURROW_SAVE(hsa_amd_event_scratch_async_reclaim_start_t) {
  furrow_details::save_queue(ar, data.queue);
}
FURROW_SAVE(hsa_amd_event_scratch_async_reclaim_end_t) {
  furrow_details::save_queue(ar, data.queue);
  FURROW_FIELDS(flags);
}
#endif

ROCPROFILER_SDK_CEREAL_NAMESPACE_END
