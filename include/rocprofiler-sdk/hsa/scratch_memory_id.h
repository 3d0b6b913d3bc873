/* How scratch memory was allocated. Part of Furrow; MIT licence. */
#ifndef FURROW_SDK_HSA_SCRATCH_MEMORY_ID_H
#define FURROW_SDK_HSA_SCRATCH_MEMORY_ID_H

typedef enum {
  ROCPROFILER_SCRATCH_ALLOC_FLAG_NONE,
  ROCPROFILER_SCRATCH_ALLOC_FLAG_USE_ONCE,
  ROCPROFILER_SCRATCH_ALLOC_FLAG_ALT
} rocprofiler_scratch_alloc_flag_t;

#endif
