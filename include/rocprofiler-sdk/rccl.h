/* AMD's collective communication library, as tools see it. Part of Furrow; MIT licence. */
#ifndef FURROW_SDK_RCCL_H
#define FURROW_SDK_RCCL_H

#include <rocprofiler-sdk/rccl/api_args.h>
#include <rocprofiler-sdk/rccl/api_id.h>
#include <rocprofiler-sdk/rccl/table_id.h>

#endif
