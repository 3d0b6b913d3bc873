#pragma once

#include "model/openmp.h"
#include "probe/loaded_object.h"

namespace furrow::openmp {

bool is_recorded();

// Once a runtime with OMPT is loaded.
void check_for_tool_in(const probe::LoadedObject& program);

// For libgomp: the SDK if its tools want OpenMP, or else the recorder, or else null. A tool of the
// program's own is not asked, since it would get nothing from libgomp untraced.
ompt_start_tool_result_t* find_tool_for_libgomp();

}  // namespace furrow::openmp
