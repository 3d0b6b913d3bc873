/* The enumerations, handles and records that the whole interface shares. Part of Furrow; MIT
 * licence. */
#ifndef FURROW_SDK_FWD_H
#define FURROW_SDK_FWD_H

#include <rocprofiler-sdk/defines.h>
#include <stddef.h>
#include <stdint.h>

/* rocprofiler_get_status_string describes each of these. */
typedef enum {
  ROCPROFILER_STATUS_SUCCESS,
  ROCPROFILER_STATUS_ERROR,
  ROCPROFILER_STATUS_ERROR_CONTEXT_NOT_FOUND,
  ROCPROFILER_STATUS_ERROR_BUFFER_NOT_FOUND,
  ROCPROFILER_STATUS_ERROR_KIND_NOT_FOUND,
  ROCPROFILER_STATUS_ERROR_OPERATION_NOT_FOUND,
  ROCPROFILER_STATUS_ERROR_THREAD_NOT_FOUND,
  ROCPROFILER_STATUS_ERROR_AGENT_NOT_FOUND,
  ROCPROFILER_STATUS_ERROR_COUNTER_NOT_FOUND,
  ROCPROFILER_STATUS_ERROR_CONTEXT_ERROR,
  ROCPROFILER_STATUS_ERROR_CONTEXT_INVALID,
  ROCPROFILER_STATUS_ERROR_CONTEXT_NOT_STARTED,
  ROCPROFILER_STATUS_ERROR_CONTEXT_CONFLICT,
  ROCPROFILER_STATUS_ERROR_CONTEXT_ID_NOT_ZERO,
  ROCPROFILER_STATUS_ERROR_BUFFER_BUSY,
  ROCPROFILER_STATUS_ERROR_SERVICE_ALREADY_CONFIGURED,
  ROCPROFILER_STATUS_ERROR_CONFIGURATION_LOCKED,
  ROCPROFILER_STATUS_ERROR_NOT_IMPLEMENTED,
  ROCPROFILER_STATUS_ERROR_INCOMPATIBLE_ABI,
  ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT,
  ROCPROFILER_STATUS_ERROR_METRIC_NOT_VALID_FOR_AGENT,
  ROCPROFILER_STATUS_ERROR_FINALIZED,
  ROCPROFILER_STATUS_ERROR_HSA_NOT_LOADED,
  ROCPROFILER_STATUS_ERROR_DIM_NOT_FOUND,
  ROCPROFILER_STATUS_ERROR_PROFILE_COUNTER_NOT_FOUND,
  ROCPROFILER_STATUS_ERROR_AST_GENERATION_FAILED,
  ROCPROFILER_STATUS_ERROR_AST_NOT_FOUND,
  ROCPROFILER_STATUS_ERROR_AQL_NO_EVENT_COORD,
  ROCPROFILER_STATUS_ERROR_INCOMPATIBLE_KERNEL,
  ROCPROFILER_STATUS_ERROR_OUT_OF_RESOURCES,
  ROCPROFILER_STATUS_ERROR_PROFILE_NOT_FOUND,
  ROCPROFILER_STATUS_ERROR_AGENT_DISPATCH_CONFLICT,
  ROCPROFILER_STATUS_INTERNAL_NO_AGENT_CONTEXT,
  ROCPROFILER_STATUS_ERROR_SAMPLE_RATE_EXCEEDED,
  ROCPROFILER_STATUS_ERROR_NO_PROFILE_QUEUE,
  ROCPROFILER_STATUS_ERROR_NO_HARDWARE_COUNTERS,
  ROCPROFILER_STATUS_ERROR_AGENT_MISMATCH,
  ROCPROFILER_STATUS_ERROR_NOT_AVAILABLE,
  ROCPROFILER_STATUS_ERROR_EXCEEDS_HW_LIMIT,
  ROCPROFILER_STATUS_ERROR_AGENT_ARCH_NOT_SUPPORTED,
  ROCPROFILER_STATUS_ERROR_PERMISSION_DENIED,
  ROCPROFILER_STATUS_LAST
} rocprofiler_status_t;

/* The families of events that a callback can be given. */
typedef enum {
  ROCPROFILER_CALLBACK_TRACING_NONE,
  ROCPROFILER_CALLBACK_TRACING_HSA_CORE_API,
  ROCPROFILER_CALLBACK_TRACING_HSA_AMD_EXT_API,
  ROCPROFILER_CALLBACK_TRACING_HSA_IMAGE_EXT_API,
  ROCPROFILER_CALLBACK_TRACING_HSA_FINALIZE_EXT_API,
  ROCPROFILER_CALLBACK_TRACING_HIP_RUNTIME_API,
  ROCPROFILER_CALLBACK_TRACING_HIP_COMPILER_API,
  ROCPROFILER_CALLBACK_TRACING_MARKER_CORE_API,
  ROCPROFILER_CALLBACK_TRACING_MARKER_CONTROL_API,
  ROCPROFILER_CALLBACK_TRACING_MARKER_NAME_API,
  ROCPROFILER_CALLBACK_TRACING_CODE_OBJECT,
  ROCPROFILER_CALLBACK_TRACING_SCRATCH_MEMORY,
  ROCPROFILER_CALLBACK_TRACING_KERNEL_DISPATCH,
  ROCPROFILER_CALLBACK_TRACING_MEMORY_COPY,
  ROCPROFILER_CALLBACK_TRACING_RCCL_API,
  ROCPROFILER_CALLBACK_TRACING_OMPT,
  ROCPROFILER_CALLBACK_TRACING_MEMORY_ALLOCATION,
  ROCPROFILER_CALLBACK_TRACING_RUNTIME_INITIALIZATION,
  ROCPROFILER_CALLBACK_TRACING_ROCDECODE_API,
  ROCPROFILER_CALLBACK_TRACING_LAST
} rocprofiler_callback_tracing_kind_t;

/* Those that a buffer can be given. The numbers are not the same as above. */
typedef enum {
  ROCPROFILER_BUFFER_TRACING_NONE,
  ROCPROFILER_BUFFER_TRACING_HSA_CORE_API,
  ROCPROFILER_BUFFER_TRACING_HSA_AMD_EXT_API,
  ROCPROFILER_BUFFER_TRACING_HSA_IMAGE_EXT_API,
  ROCPROFILER_BUFFER_TRACING_HSA_FINALIZE_EXT_API,
  ROCPROFILER_BUFFER_TRACING_HIP_RUNTIME_API,
  ROCPROFILER_BUFFER_TRACING_HIP_COMPILER_API,
  ROCPROFILER_BUFFER_TRACING_MARKER_CORE_API,
  ROCPROFILER_BUFFER_TRACING_MARKER_CONTROL_API,
  ROCPROFILER_BUFFER_TRACING_MARKER_NAME_API,
  ROCPROFILER_BUFFER_TRACING_MEMORY_COPY,
  ROCPROFILER_BUFFER_TRACING_KERNEL_DISPATCH,
  ROCPROFILER_BUFFER_TRACING_PAGE_MIGRATION,
  ROCPROFILER_BUFFER_TRACING_SCRATCH_MEMORY,
  ROCPROFILER_BUFFER_TRACING_CORRELATION_ID_RETIREMENT,
  ROCPROFILER_BUFFER_TRACING_RCCL_API,
  ROCPROFILER_BUFFER_TRACING_OMPT,
  ROCPROFILER_BUFFER_TRACING_MEMORY_ALLOCATION,
  ROCPROFILER_BUFFER_TRACING_RUNTIME_INITIALIZATION,
  ROCPROFILER_BUFFER_TRACING_ROCDECODE_API,
  ROCPROFILER_BUFFER_TRACING_LAST
} rocprofiler_buffer_tracing_kind_t;

/* An event with a duration has an enter and an exit phase. An instant has the phase NONE. */
typedef enum {
  ROCPROFILER_CALLBACK_PHASE_NONE,
  ROCPROFILER_CALLBACK_PHASE_ENTER,
  ROCPROFILER_CALLBACK_PHASE_EXIT,
  ROCPROFILER_CALLBACK_PHASE_LAST,
  ROCPROFILER_CALLBACK_PHASE_LOAD = ROCPROFILER_CALLBACK_PHASE_ENTER,
  ROCPROFILER_CALLBACK_PHASE_UNLOAD = ROCPROFILER_CALLBACK_PHASE_EXIT
} rocprofiler_callback_phase_t;

/* Says which enumeration a record header's kind is from. */
typedef enum {
  ROCPROFILER_BUFFER_CATEGORY_NONE,
  ROCPROFILER_BUFFER_CATEGORY_TRACING,
  ROCPROFILER_BUFFER_CATEGORY_PC_SAMPLING,
  ROCPROFILER_BUFFER_CATEGORY_COUNTERS,
  ROCPROFILER_BUFFER_CATEGORY_LAST
} rocprofiler_buffer_category_t;

/* What happens to a record when its buffer is full. */
typedef enum {
  ROCPROFILER_BUFFER_POLICY_NONE,     /* as DISCARD */
  ROCPROFILER_BUFFER_POLICY_DISCARD,  /* it is dropped, and counted */
  ROCPROFILER_BUFFER_POLICY_LOSSLESS, /* it is kept, and its thread waits if it has to */
  ROCPROFILER_BUFFER_POLICY_LAST
} rocprofiler_buffer_policy_t;

typedef enum {
  ROCPROFILER_AGENT_TYPE_NONE,
  ROCPROFILER_AGENT_TYPE_CPU,
  ROCPROFILER_AGENT_TYPE_GPU,
  ROCPROFILER_AGENT_TYPE_LAST
} rocprofiler_agent_type_t;

/* Bits that select libraries, for rocprofiler_at_internal_thread_create. */
typedef enum {
  ROCPROFILER_LIBRARY = 1 << 0,
  ROCPROFILER_HSA_LIBRARY = 1 << 1,
  ROCPROFILER_HIP_LIBRARY = 1 << 2,
  ROCPROFILER_MARKER_LIBRARY = 1 << 3,
  ROCPROFILER_RCCL_LIBRARY = 1 << 4,
  ROCPROFILER_ROCDECODE_LIBRARY = 1 << 5,
  ROCPROFILER_LIBRARY_LAST = ROCPROFILER_ROCDECODE_LIBRARY
} rocprofiler_runtime_library_t;

/* Bits that select tables, for rocprofiler_at_intercept_table_registration. */
typedef enum {
  ROCPROFILER_HSA_TABLE = 1 << 0,
  ROCPROFILER_HIP_RUNTIME_TABLE = 1 << 1,
  ROCPROFILER_HIP_COMPILER_TABLE = 1 << 2,
  ROCPROFILER_MARKER_CORE_TABLE = 1 << 3,
  ROCPROFILER_MARKER_CONTROL_TABLE = 1 << 4,
  ROCPROFILER_MARKER_NAME_TABLE = 1 << 5,
  ROCPROFILER_RCCL_TABLE = 1 << 6,
  ROCPROFILER_ROCDECODE_TABLE = 1 << 7,
  ROCPROFILER_TABLE_LAST = ROCPROFILER_ROCDECODE_TABLE
} rocprofiler_intercept_table_t;

/* The operations of the kinds that are not an API. */

typedef enum {
  ROCPROFILER_RUNTIME_INITIALIZATION_NONE,
  ROCPROFILER_RUNTIME_INITIALIZATION_HSA,
  ROCPROFILER_RUNTIME_INITIALIZATION_HIP,
  ROCPROFILER_RUNTIME_INITIALIZATION_MARKER,
  ROCPROFILER_RUNTIME_INITIALIZATION_RCCL,
  ROCPROFILER_RUNTIME_INITIALIZATION_ROCDECODE,
  ROCPROFILER_RUNTIME_INITIALIZATION_LAST
} rocprofiler_runtime_initialization_operation_t;

typedef enum {
  ROCPROFILER_CODE_OBJECT_NONE,
  ROCPROFILER_CODE_OBJECT_LOAD,
  ROCPROFILER_CODE_OBJECT_DEVICE_KERNEL_SYMBOL_REGISTER,
  ROCPROFILER_CODE_OBJECT_HOST_KERNEL_SYMBOL_REGISTER,
  ROCPROFILER_CODE_OBJECT_LAST
} rocprofiler_code_object_operation_t;

typedef enum {
  ROCPROFILER_KERNEL_DISPATCH_NONE,
  ROCPROFILER_KERNEL_DISPATCH_ENQUEUE,
  ROCPROFILER_KERNEL_DISPATCH_COMPLETE,
  ROCPROFILER_KERNEL_DISPATCH_LAST
} rocprofiler_kernel_dispatch_operation_t;

typedef enum {
  ROCPROFILER_MEMORY_COPY_NONE,
  ROCPROFILER_MEMORY_COPY_HOST_TO_HOST,
  ROCPROFILER_MEMORY_COPY_HOST_TO_DEVICE,
  ROCPROFILER_MEMORY_COPY_DEVICE_TO_HOST,
  ROCPROFILER_MEMORY_COPY_DEVICE_TO_DEVICE,
  ROCPROFILER_MEMORY_COPY_LAST
} rocprofiler_memory_copy_operation_t;

typedef enum {
  ROCPROFILER_MEMORY_ALLOCATION_NONE,
  ROCPROFILER_MEMORY_ALLOCATION_ALLOCATE,
  ROCPROFILER_MEMORY_ALLOCATION_VMEM_ALLOCATE,
  ROCPROFILER_MEMORY_ALLOCATION_FREE,
  ROCPROFILER_MEMORY_ALLOCATION_VMEM_FREE,
  ROCPROFILER_MEMORY_ALLOCATION_LAST
} rocprofiler_memory_allocation_operation_t;

typedef enum {
  ROCPROFILER_SCRATCH_MEMORY_NONE,
  ROCPROFILER_SCRATCH_MEMORY_ALLOC,
  ROCPROFILER_SCRATCH_MEMORY_FREE,
  ROCPROFILER_SCRATCH_MEMORY_ASYNC_RECLAIM,
  ROCPROFILER_SCRATCH_MEMORY_LAST
} rocprofiler_scratch_memory_operation_t;

typedef enum {
  ROCPROFILER_PAGE_MIGRATION_NONE,
  ROCPROFILER_PAGE_MIGRATION_PAGE_MIGRATE_START,
  ROCPROFILER_PAGE_MIGRATION_PAGE_MIGRATE_END,
  ROCPROFILER_PAGE_MIGRATION_PAGE_FAULT_START,
  ROCPROFILER_PAGE_MIGRATION_PAGE_FAULT_END,
  ROCPROFILER_PAGE_MIGRATION_QUEUE_EVICTION,
  ROCPROFILER_PAGE_MIGRATION_QUEUE_RESTORE,
  ROCPROFILER_PAGE_MIGRATION_UNMAP_FROM_GPU,
  ROCPROFILER_PAGE_MIGRATION_DROPPED_EVENT,
  ROCPROFILER_PAGE_MIGRATION_LAST
} rocprofiler_page_migration_operation_t;

/* For hardware counters and PC sampling. */

typedef enum {
  ROCPROFILER_COUNTER_INFO_VERSION_NONE,
  ROCPROFILER_COUNTER_INFO_VERSION_0,
  ROCPROFILER_COUNTER_INFO_VERSION_LAST
} rocprofiler_counter_info_version_id_t;

typedef enum {
  ROCPROFILER_COUNTER_RECORD_NONE,
  ROCPROFILER_COUNTER_RECORD_PROFILE_COUNTING_DISPATCH_HEADER,
  ROCPROFILER_COUNTER_RECORD_VALUE,
  ROCPROFILER_COUNTER_RECORD_LAST
} rocprofiler_counter_record_kind_t;

typedef enum {
  ROCPROFILER_COUNTER_FLAG_NONE,
  ROCPROFILER_COUNTER_FLAG_ASYNC,
  ROCPROFILER_COUNTER_FLAG_APPEND_DEFINITION,
  ROCPROFILER_COUNTER_FLAG_LAST
} rocprofiler_counter_flag_t;

typedef enum {
  ROCPROFILER_PC_SAMPLING_METHOD_NONE,
  ROCPROFILER_PC_SAMPLING_METHOD_STOCHASTIC,
  ROCPROFILER_PC_SAMPLING_METHOD_HOST_TRAP,
  ROCPROFILER_PC_SAMPLING_METHOD_LAST
} rocprofiler_pc_sampling_method_t;

typedef enum {
  ROCPROFILER_PC_SAMPLING_UNIT_NONE,
  ROCPROFILER_PC_SAMPLING_UNIT_INSTRUCTIONS,
  ROCPROFILER_PC_SAMPLING_UNIT_CYCLES,
  ROCPROFILER_PC_SAMPLING_UNIT_TIME,
  ROCPROFILER_PC_SAMPLING_UNIT_LAST
} rocprofiler_pc_sampling_unit_t;

typedef enum {
  ROCPROFILER_PC_SAMPLING_RECORD_NONE,
  ROCPROFILER_PC_SAMPLING_RECORD_HOST_TRAP_V0_SAMPLE,
  ROCPROFILER_PC_SAMPLING_RECORD_STOCHASTIC_V0_SAMPLE,
  ROCPROFILER_PC_SAMPLING_RECORD_LAST
} rocprofiler_pc_sampling_record_kind_t;

typedef uint64_t rocprofiler_timestamp_t;        /* nanoseconds of CLOCK_BOOTTIME */
typedef uint64_t rocprofiler_thread_id_t;        /* the kernel's */
typedef int32_t rocprofiler_tracing_operation_t; /* its kind says which enumeration it is from */
typedef uint64_t rocprofiler_kernel_id_t;
typedef uint64_t rocprofiler_dispatch_id_t;
typedef uint64_t rocprofiler_counter_instance_id_t;
typedef uint64_t rocprofiler_counter_dimension_id_t;

/* Handles. */

typedef struct {
  uint64_t handle;
} rocprofiler_context_id_t;

typedef struct {
  uint64_t handle;
} rocprofiler_buffer_id_t;

typedef struct {
  uint64_t handle;
} rocprofiler_agent_id_t;

typedef struct {
  uint64_t handle;
} rocprofiler_queue_id_t;

typedef struct {
  uint64_t handle;
} rocprofiler_counter_id_t;

typedef struct {
  uint64_t handle;
} rocprofiler_profile_config_id_t;

/* A word that is the tool's own. */
typedef union rocprofiler_user_data_t {
  uint64_t value;
  void* ptr;
} rocprofiler_user_data_t;

typedef union rocprofiler_address_t {
  uint64_t handle;
  void* ptr;
} rocprofiler_address_t;

typedef union rocprofiler_uuid_t {
  uint64_t value;
  void* bytes;
} rocprofiler_uuid_t;

typedef struct rocprofiler_dim3_t {
  uint32_t x;
  uint32_t y;
  uint32_t z;
} rocprofiler_dim3_t;

/* Ties together the records of one event. */
typedef struct {
  uint64_t internal;                /* unique in the process, and the same for every tool */
  rocprofiler_user_data_t external; /* see external_correlation.h */
} rocprofiler_correlation_id_t;

#define ROCPROFILER_CORRELATION_ID_INTERNAL_NONE ROCPROFILER_UINT64_C(0)

/* What a tracing callback is told. The payload's type follows from the kind. */
typedef struct rocprofiler_callback_tracing_record_t {
  rocprofiler_context_id_t context_id;
  rocprofiler_thread_id_t thread_id;
  rocprofiler_correlation_id_t correlation_id;
  rocprofiler_callback_tracing_kind_t kind;
  rocprofiler_tracing_operation_t operation;
  rocprofiler_callback_phase_t phase;
  void* payload;
} rocprofiler_callback_tracing_record_t;

/* One record of a buffer. The payload's type follows from the category and the kind. */
typedef struct {
  __extension__ union {
    __extension__ struct {
      uint32_t category;
      uint32_t kind;
    };
    uint64_t hash;
  };
  void* payload;
} rocprofiler_record_header_t;

/* The `hash` of a header with this category and kind. */
static inline uint64_t rocprofiler_record_header_compute_hash(uint32_t category, uint32_t kind) {
  const uint64_t high = kind;
  return high << 32 | category;
}

/* One launch of a kernel. Segment sizes are in bytes, and the other sizes in work-items. */
typedef struct rocprofiler_kernel_dispatch_info_t {
  uint64_t size;
  rocprofiler_agent_id_t agent_id;
  rocprofiler_queue_id_t queue_id;
  rocprofiler_kernel_id_t kernel_id;
  rocprofiler_dispatch_id_t dispatch_id;
  uint32_t private_segment_size;
  uint32_t group_segment_size;
  rocprofiler_dim3_t workgroup_size;
  rocprofiler_dim3_t grid_size;
  uint8_t reserved_padding[56];
} rocprofiler_kernel_dispatch_info_t;

typedef struct {
  const char* name;
  size_t instance_size;
  rocprofiler_counter_dimension_id_t id;
} rocprofiler_record_dimension_info_t;

typedef struct {
  rocprofiler_counter_instance_id_t id;
  double counter_value;
  rocprofiler_dispatch_id_t dispatch_id;
  rocprofiler_user_data_t user_data;
  rocprofiler_agent_id_t agent_id;
} rocprofiler_record_counter_t;

typedef struct {
  rocprofiler_counter_id_t id;
  const char* name;
  const char* description;
  const char* block;
  const char* expression;
  uint8_t is_constant : 1;
  uint8_t is_derived : 1;
} rocprofiler_counter_info_v0_t;

typedef struct {
  rocprofiler_record_counter_t* counters;
  uint64_t counters_count;
} rocprofiler_spm_record_t;

#endif
