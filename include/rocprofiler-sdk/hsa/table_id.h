/* The order of HSA's dispatch tables. Part of Furrow; MIT licence. */
#ifndef FURROW_SDK_HSA_TABLE_ID_H
#define FURROW_SDK_HSA_TABLE_ID_H

typedef enum {
  ROCPROFILER_HSA_TABLE_ID_NONE = -1,
  ROCPROFILER_HSA_TABLE_ID_Core,
  ROCPROFILER_HSA_TABLE_ID_AmdExt,
  ROCPROFILER_HSA_TABLE_ID_ImageExt,
  ROCPROFILER_HSA_TABLE_ID_FinalizeExt,
  ROCPROFILER_HSA_TABLE_ID_AmdTool,
  ROCPROFILER_HSA_TABLE_ID_PcSamplingExt,
  ROCPROFILER_HSA_TABLE_ID_LAST
} rocprofiler_hsa_table_id_t;

#endif
