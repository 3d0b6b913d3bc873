#pragma once

#include <furrow/reader.h>

#include "trace/read/filter.h"

namespace furrow::reader {

// Throws an Error if it makes no sense. The caller's struct may be of another version.
trace::Filter checked_filter(const furrow_filter& given);

}  // namespace furrow::reader
