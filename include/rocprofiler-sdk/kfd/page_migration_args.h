/* The details of each page-migration operation. Part of Furrow; MIT licence. */
#ifndef FURROW_SDK_KFD_PAGE_MIGRATION_ARGS_H
#define FURROW_SDK_KFD_PAGE_MIGRATION_ARGS_H

#include <rocprofiler-sdk/kfd/page_migration_id.h>

typedef struct rocprofiler_page_migration_none_t {
  char empty;
} rocprofiler_page_migration_none_t;

typedef struct rocprofiler_page_migration_page_migrate_start_t {
  uint64_t start_addr;
  uint64_t end_addr;
  rocprofiler_agent_id_t from_agent;
  rocprofiler_agent_id_t to_agent;
  rocprofiler_agent_id_t prefetch_agent;
  rocprofiler_agent_id_t preferred_agent;
  rocprofiler_page_migration_trigger_t trigger;
} rocprofiler_page_migration_page_migrate_start_t;

typedef struct rocprofiler_page_migration_page_migrate_end_t {
  uint64_t start_addr;
  uint64_t end_addr;
  rocprofiler_agent_id_t from_agent;
  rocprofiler_agent_id_t to_agent;
  rocprofiler_page_migration_trigger_t trigger;
  int32_t error_code;
} rocprofiler_page_migration_page_migrate_end_t;

typedef struct rocprofiler_page_migration_page_fault_start_t {
  uint32_t read_fault : 1;
  rocprofiler_agent_id_t agent_id;
  uint64_t address;
} rocprofiler_page_migration_page_fault_start_t;

typedef struct rocprofiler_page_migration_page_fault_end_t {
  uint32_t migrated : 1;
  rocprofiler_agent_id_t agent_id;
  uint64_t address;
} rocprofiler_page_migration_page_fault_end_t;

typedef struct rocprofiler_page_migration_queue_eviction_t {
  rocprofiler_agent_id_t agent_id;
  rocprofiler_page_migration_queue_suspend_trigger_t trigger;
} rocprofiler_page_migration_queue_eviction_t;

typedef struct rocprofiler_page_migration_queue_restore_t {
  uint32_t rescheduled : 1;
  rocprofiler_agent_id_t agent_id;
} rocprofiler_page_migration_queue_restore_t;

typedef struct rocprofiler_page_migration_unmap_from_gpu_t {
  uint64_t start_addr;
  uint64_t end_addr;
  rocprofiler_agent_id_t agent_id;
  rocprofiler_page_migration_unmap_from_gpu_trigger_t trigger;
} rocprofiler_page_migration_unmap_from_gpu_t;

typedef struct rocprofiler_page_migration_dropped_event_t {
  uint32_t dropped_events_count;
} rocprofiler_page_migration_dropped_event_t;

typedef union {
  rocprofiler_page_migration_none_t none;
  rocprofiler_page_migration_page_migrate_start_t page_migrate_start;
  rocprofiler_page_migration_page_migrate_end_t page_migrate_end;
  rocprofiler_page_migration_page_fault_start_t page_fault_start;
  rocprofiler_page_migration_page_fault_end_t page_fault_end;
  rocprofiler_page_migration_queue_eviction_t queue_eviction;
  rocprofiler_page_migration_queue_restore_t queue_restore;
  rocprofiler_page_migration_unmap_from_gpu_t unmap_from_gpu;
  rocprofiler_page_migration_dropped_event_t dropped_event;
  uint64_t reserved[16];
} rocprofiler_page_migration_args_t;

#endif
