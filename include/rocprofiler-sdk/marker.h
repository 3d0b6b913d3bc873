/* ROCTx, as tools see it. Part of Furrow; MIT licence. */
#ifndef FURROW_SDK_MARKER_H
#define FURROW_SDK_MARKER_H

#include <rocprofiler-sdk/marker/api_args.h>
#include <rocprofiler-sdk/marker/api_id.h>
#include <rocprofiler-sdk/marker/table_id.h>

#endif
