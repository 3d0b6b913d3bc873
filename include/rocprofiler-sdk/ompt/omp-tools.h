/* OpenMP 5.2's tool types: the compiler's if it has them, or those that tools need. Part of Furrow;
 * MIT licence. */
#ifndef FURROW_SDK_OMPT_OMP_TOOLS_H
#define FURROW_SDK_OMPT_OMP_TOOLS_H

#if !defined(__OMPT__) && __has_include(<omp-tools.h>)
#include <omp-tools.h>
#endif

/* LLVM's header has this guard, so that the two never both apply. */
#ifndef __OMPT__
#define __OMPT__

#include <stddef.h>
#include <stdint.h>

typedef uint64_t ompt_id_t;
typedef uint64_t ompt_wait_id_t;
typedef void ompt_device_t;

/* A tool's own word for a thread, region or task. */
typedef union ompt_data_t {
  uint64_t value;
  void* ptr;
} ompt_data_t;

typedef enum ompt_callbacks_t {
  ompt_callback_thread_begin = 1,
  ompt_callback_thread_end,
  ompt_callback_parallel_begin,
  ompt_callback_parallel_end,
  ompt_callback_task_create,
  ompt_callback_task_schedule,
  ompt_callback_implicit_task,
  ompt_callback_target,
  ompt_callback_target_data_op,
  ompt_callback_target_submit,
  ompt_callback_control_tool,
  ompt_callback_device_initialize,
  ompt_callback_device_finalize,
  ompt_callback_device_load,
  ompt_callback_device_unload,
  ompt_callback_sync_region_wait,
  ompt_callback_mutex_released,
  ompt_callback_dependences,
  ompt_callback_task_dependence,
  ompt_callback_work,
  ompt_callback_masked,
  ompt_callback_master = 21,
  ompt_callback_target_map,
  ompt_callback_sync_region,
  ompt_callback_lock_init,
  ompt_callback_lock_destroy,
  ompt_callback_mutex_acquire,
  ompt_callback_mutex_acquired,
  ompt_callback_nest_lock,
  ompt_callback_flush,
  ompt_callback_cancel,
  ompt_callback_reduction,
  ompt_callback_dispatch,
  ompt_callback_target_emi,
  ompt_callback_target_data_op_emi,
  ompt_callback_target_submit_emi,
  ompt_callback_target_map_emi,
  ompt_callback_error
} ompt_callbacks_t;

typedef enum ompt_set_result_t {
  ompt_set_error,
  ompt_set_never,
  ompt_set_impossible,
  ompt_set_sometimes,
  ompt_set_sometimes_paired,
  ompt_set_always
} ompt_set_result_t;

typedef enum ompt_scope_endpoint_t {
  ompt_scope_begin = 1,
  ompt_scope_end,
  ompt_scope_beginend
} ompt_scope_endpoint_t;

typedef enum ompt_thread_t {
  ompt_thread_initial = 1,
  ompt_thread_worker,
  ompt_thread_other,
  ompt_thread_unknown
} ompt_thread_t;

__extension__ typedef enum ompt_parallel_flag_t {
  ompt_parallel_invoker_program = 0x1,
  ompt_parallel_invoker_runtime = 0x2,
  ompt_parallel_league = 0x40000000,
  ompt_parallel_team = 0x80000000
} ompt_parallel_flag_t;

__extension__ typedef enum ompt_task_flag_t {
  ompt_task_initial = 0x1,
  ompt_task_implicit = 0x2,
  ompt_task_explicit = 0x4,
  ompt_task_target = 0x8,
  ompt_task_taskwait = 0x10,
  ompt_task_undeferred = 0x8000000,
  ompt_task_untied = 0x10000000,
  ompt_task_final = 0x20000000,
  ompt_task_mergeable = 0x40000000,
  ompt_task_merged = 0x80000000
} ompt_task_flag_t;

typedef enum ompt_task_status_t {
  ompt_task_complete = 1,
  ompt_task_yield,
  ompt_task_cancel,
  ompt_task_detach,
  ompt_task_early_fulfill,
  ompt_task_late_fulfill,
  ompt_task_switch,
  ompt_taskwait_complete
} ompt_task_status_t;

typedef enum ompt_dependence_type_t {
  ompt_dependence_type_in = 1,
  ompt_dependence_type_out,
  ompt_dependence_type_inout,
  ompt_dependence_type_mutexinoutset,
  ompt_dependence_type_source,
  ompt_dependence_type_sink,
  ompt_dependence_type_inoutset,
  ompt_dependence_type_out_all_memory = 34,
  ompt_dependence_type_inout_all_memory
} ompt_dependence_type_t;

typedef enum ompt_work_t {
  ompt_work_loop = 1,
  ompt_work_sections,
  ompt_work_single_executor,
  ompt_work_single_other,
  ompt_work_workshare,
  ompt_work_distribute,
  ompt_work_taskloop,
  ompt_work_scope,
  ompt_work_loop_static = 10,
  ompt_work_loop_dynamic,
  ompt_work_loop_guided,
  ompt_work_loop_other
} ompt_work_t;

typedef enum ompt_dispatch_t {
  ompt_dispatch_iteration = 1,
  ompt_dispatch_section,
  ompt_dispatch_ws_loop_chunk,
  ompt_dispatch_taskloop_chunk,
  ompt_dispatch_distribute_chunk
} ompt_dispatch_t;

typedef enum ompt_sync_region_t {
  ompt_sync_region_barrier = 1,
  ompt_sync_region_barrier_implicit,
  ompt_sync_region_barrier_explicit,
  ompt_sync_region_barrier_implementation,
  ompt_sync_region_taskwait,
  ompt_sync_region_taskgroup,
  ompt_sync_region_reduction,
  ompt_sync_region_barrier_implicit_workshare,
  ompt_sync_region_barrier_implicit_parallel,
  ompt_sync_region_barrier_teams
} ompt_sync_region_t;

typedef enum ompt_mutex_t {
  ompt_mutex_lock = 1,
  ompt_mutex_test_lock,
  ompt_mutex_nest_lock,
  ompt_mutex_test_nest_lock,
  ompt_mutex_critical,
  ompt_mutex_atomic,
  ompt_mutex_ordered
} ompt_mutex_t;

typedef enum ompt_cancel_flag_t {
  ompt_cancel_parallel = 0x1,
  ompt_cancel_sections = 0x2,
  ompt_cancel_loop = 0x4,
  ompt_cancel_taskgroup = 0x8,
  ompt_cancel_activated = 0x10,
  ompt_cancel_detected = 0x20,
  ompt_cancel_discarded_task = 0x40
} ompt_cancel_flag_t;

typedef enum ompt_severity_t { ompt_warning = 1, ompt_fatal } ompt_severity_t;

typedef enum ompt_target_t {
  ompt_target = 1,
  ompt_target_enter_data,
  ompt_target_exit_data,
  ompt_target_update,
  ompt_target_nowait = 9,
  ompt_target_enter_data_nowait,
  ompt_target_exit_data_nowait,
  ompt_target_update_nowait
} ompt_target_t;

typedef enum ompt_target_data_op_t {
  ompt_target_data_alloc = 1,
  ompt_target_data_transfer_to_device,
  ompt_target_data_transfer_from_device,
  ompt_target_data_delete,
  ompt_target_data_associate,
  ompt_target_data_disassociate,
  ompt_target_data_alloc_async = 17,
  ompt_target_data_transfer_to_device_async,
  ompt_target_data_transfer_from_device_async,
  ompt_target_data_delete_async
} ompt_target_data_op_t;

typedef enum ompt_frame_flag_t {
  ompt_frame_runtime = 0x0,
  ompt_frame_application = 0x1,
  ompt_frame_cfa = 0x10,
  ompt_frame_framepointer = 0x20,
  ompt_frame_stackaddress = 0x30
} ompt_frame_flag_t;

typedef enum ompt_state_t {
  ompt_state_work_serial = 0x0,
  ompt_state_work_parallel = 0x1,
  ompt_state_work_reduction = 0x2,
  ompt_state_wait_barrier = 0x10,
  ompt_state_wait_barrier_implicit_parallel = 0x11,
  ompt_state_wait_barrier_implicit_workshare = 0x12,
  ompt_state_wait_barrier_implicit = 0x13,
  ompt_state_wait_barrier_explicit = 0x14,
  ompt_state_wait_barrier_implementation = 0x15,
  ompt_state_wait_barrier_teams = 0x16,
  ompt_state_wait_taskwait = 0x20,
  ompt_state_wait_taskgroup = 0x21,
  ompt_state_wait_mutex = 0x40,
  ompt_state_wait_lock = 0x41,
  ompt_state_wait_critical = 0x42,
  ompt_state_wait_atomic = 0x43,
  ompt_state_wait_ordered = 0x44,
  ompt_state_wait_target = 0x80,
  ompt_state_wait_target_map = 0x81,
  ompt_state_wait_target_update = 0x82,
  ompt_state_idle = 0x100,
  ompt_state_overhead = 0x101,
  ompt_state_undefined = 0x102
} ompt_state_t;

typedef struct ompt_frame_t {
  ompt_data_t exit_frame;
  ompt_data_t enter_frame;
  int exit_frame_flags;
  int enter_frame_flags;
} ompt_frame_t;

typedef struct ompt_dependence_t {
  ompt_data_t variable;
  ompt_dependence_type_t dependence_type;
} ompt_dependence_t;

typedef struct ompt_dispatch_chunk_t {
  uint64_t start;
  uint64_t iterations;
} ompt_dispatch_chunk_t;

/* Starting and stopping a tool. */
typedef void (*ompt_callback_t)(void);
typedef void (*ompt_interface_fn_t)(void);
typedef ompt_interface_fn_t (*ompt_function_lookup_t)(const char* name);
typedef int (*ompt_initialize_t)(ompt_function_lookup_t lookup, int initial_device,
                                 ompt_data_t* tool_data);
typedef void (*ompt_finalize_t)(ompt_data_t* tool_data);

typedef struct ompt_start_tool_result_t {
  ompt_initialize_t initialize;
  ompt_finalize_t finalize;
  ompt_data_t tool_data;
} ompt_start_tool_result_t;

/* The entry points that a look-up gives. */
typedef ompt_set_result_t (*ompt_set_callback_t)(ompt_callbacks_t event, ompt_callback_t callback);
typedef int (*ompt_get_callback_t)(ompt_callbacks_t event, ompt_callback_t* callback);
typedef void (*ompt_finalize_tool_t)(void);
typedef int (*ompt_enumerate_states_t)(int current, int* next, const char** next_name);
typedef int (*ompt_enumerate_mutex_impls_t)(int current, int* next, const char** next_name);
typedef ompt_data_t* (*ompt_get_thread_data_t)(void);
typedef int (*ompt_get_num_places_t)(void);
typedef int (*ompt_get_place_proc_ids_t)(int place, int capacity, int* ids);
typedef int (*ompt_get_place_num_t)(void);
typedef int (*ompt_get_partition_place_nums_t)(int capacity, int* places);
typedef int (*ompt_get_proc_id_t)(void);
typedef int (*ompt_get_state_t)(ompt_wait_id_t* wait_id);
typedef int (*ompt_get_parallel_info_t)(int ancestor, ompt_data_t** parallel, int* team_size);
typedef int (*ompt_get_task_info_t)(int ancestor, int* flags, ompt_data_t** task,
                                    ompt_frame_t** frame, ompt_data_t** parallel, int* thread_num);
typedef int (*ompt_get_task_memory_t)(void** address, size_t* bytes, int block);
typedef int (*ompt_get_num_devices_t)(void);
typedef int (*ompt_get_num_procs_t)(void);
typedef int (*ompt_get_target_info_t)(uint64_t* device, ompt_id_t* target, ompt_id_t* host_op);
typedef uint64_t (*ompt_get_unique_id_t)(void);

/* clang-format off */
#define ompt_data_none {0}
/* clang-format on */
#define ompt_id_none 0
#define ompt_wait_id_none 0

#endif

#endif
