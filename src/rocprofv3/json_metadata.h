#pragma once

#include "rocprofv3/files.h"
#include "rocprofv3/records.h"
#include "rocprofv3/sdk_json.h"

namespace furrow::rocprofv3 {

// The process, and the job in upstream's words.
Json metadata_of(const Records& records, const Files& files);

}  // namespace furrow::rocprofv3
