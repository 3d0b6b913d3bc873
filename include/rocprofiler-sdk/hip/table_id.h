/* The order of HIP's dispatch tables. Part of Furrow; MIT licence. */
#ifndef FURROW_SDK_HIP_TABLE_ID_H
#define FURROW_SDK_HIP_TABLE_ID_H

typedef enum {
  ROCPROFILER_HIP_TABLE_ID_NONE = -1,
  ROCPROFILER_HIP_TABLE_ID_Compiler,
  ROCPROFILER_HIP_TABLE_ID_Runtime,
  ROCPROFILER_HIP_TABLE_ID_LAST
} rocprofiler_hip_table_id_t;

#endif
