/* RCCL's one dispatch table. Part of Furrow; MIT licence. */
#ifndef FURROW_SDK_RCCL_TABLE_ID_H
#define FURROW_SDK_RCCL_TABLE_ID_H

typedef enum {
  ROCPROFILER_RCCL_TABLE_ID_NONE = -1,
  ROCPROFILER_RCCL_TABLE_ID,
  ROCPROFILER_RCCL_TABLE_ID_LAST
} rocprofiler_rccl_table_id_t;

#endif
