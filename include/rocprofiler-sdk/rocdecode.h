/* AMD's video decoding library, as tools see it. Part of Furrow; MIT licence. */
#ifndef FURROW_SDK_ROCDECODE_H
#define FURROW_SDK_ROCDECODE_H

#include <rocprofiler-sdk/rocdecode/api_args.h>
#include <rocprofiler-sdk/rocdecode/api_id.h>
#include <rocprofiler-sdk/rocdecode/table_id.h>

#endif
