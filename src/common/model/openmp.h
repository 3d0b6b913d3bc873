// Facts about OpenMP that the recorder and the SDK both go by.
#pragma once

#include <rocprofiler-sdk/ompt/omp-tools.h>

// The entry points by which a tool asks a runtime about itself, less their "ompt_".
#define FURROW_OMPT_INQUIRIES(X) \
  X(enumerate_states)            \
  X(enumerate_mutex_impls)       \
  X(get_thread_data)             \
  X(get_num_places)              \
  X(get_place_proc_ids)          \
  X(get_place_num)               \
  X(get_partition_place_nums)    \
  X(get_proc_id)                 \
  X(get_state)                   \
  X(get_parallel_info)           \
  X(get_task_info)               \
  X(get_task_memory)             \
  X(get_num_devices)             \
  X(get_num_procs)               \
  X(get_target_info)             \
  X(get_unique_id)

namespace furrow {

// A loop, sections or single: it can hold neither a barrier nor another of its kind.
constexpr bool is_workshare(ompt_work_t kind) {
  return kind != ompt_work_distribute && kind != ompt_work_taskloop && kind != ompt_work_scope;
}

constexpr bool is_barrier(ompt_sync_region_t kind) {
  return kind != ompt_sync_region_taskwait && kind != ompt_sync_region_taskgroup;
}

}  // namespace furrow
