/* rocDecode's one dispatch table. Part of Furrow; MIT licence. */
#ifndef FURROW_SDK_ROCDECODE_TABLE_ID_H
#define FURROW_SDK_ROCDECODE_TABLE_ID_H

typedef enum {
  ROCPROFILER_ROCDECODE_TABLE_ID_NONE = -1,
  ROCPROFILER_ROCDECODE_TABLE_ID,
  ROCPROFILER_ROCDECODE_TABLE_ID_LAST
} rocprofiler_rocdecode_table_id_t;

#endif
