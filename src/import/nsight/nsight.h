#pragma once

#include "import/format.h"

namespace furrow::import {

// What `nsys export --type sqlite` writes, in schemas 2 and 3.
extern const Format kNsightSqlite;

}  // namespace furrow::import
