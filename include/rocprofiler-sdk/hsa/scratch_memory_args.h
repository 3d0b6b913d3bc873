/* The details of each scratch-memory event. Part of Furrow; MIT licence. */
#ifndef FURROW_SDK_HSA_SCRATCH_MEMORY_ARGS_H
#define FURROW_SDK_HSA_SCRATCH_MEMORY_ARGS_H

#include <rocprofiler-sdk/vendor/hsa.h>
#include <stddef.h>
#include <stdint.h>

/* C has no empty struct. */
typedef struct rocprofiler_scratch_memory_no_args {
  char empty;
} rocprofiler_scratch_memory_no_args;

typedef union rocprofiler_scratch_memory_args_t {
  struct {
    uint64_t dispatch_id;
  } alloc_start;
  struct {
    uint64_t dispatch_id;
    size_t size;
    size_t num_slots;
  } alloc_end;
  struct {
    rocprofiler_scratch_memory_no_args no_args;
  } free_start, free_end, async_reclaim_start, async_reclaim_end;
} rocprofiler_scratch_memory_args_t;

#endif
