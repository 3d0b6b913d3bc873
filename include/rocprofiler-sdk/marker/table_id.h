/* The order of ROCTx's dispatch tables. Part of Furrow; MIT licence. */
#ifndef FURROW_SDK_MARKER_TABLE_ID_H
#define FURROW_SDK_MARKER_TABLE_ID_H

typedef enum {
  ROCPROFILER_MARKER_TABLE_ID_NONE = -1,
  ROCPROFILER_MARKER_TABLE_ID_RoctxCore,
  ROCPROFILER_MARKER_TABLE_ID_RoctxControl,
  ROCPROFILER_MARKER_TABLE_ID_RoctxName,
  ROCPROFILER_MARKER_TABLE_ID_LAST
} rocprofiler_marker_table_id_t;

#endif
