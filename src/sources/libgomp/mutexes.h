#pragma once

#include "sources/libgomp/thread.h"

namespace furrow::libgomp {

void free_table(NestLocks* table);

}  // namespace furrow::libgomp
