// Gives OMPT to GCC's libgomp, which has none.
//
// Wrappers stand in front of libgomp's entry points. Each calls the real one, and around that makes
// the callbacks that a runtime with OMPT would make. To see the code that libgomp runs on other
// threads, they hand it a trampoline in place of the function that GCC outlined. All copies of
// libgomp in a process look like one runtime to the tool.
#pragma once

#include <rocprofiler-sdk/ompt/omp-tools.h>

#include <string_view>

#include "inprocess/support/loaded_objects.h"

namespace furrow::libgomp {

// The library that this source is part of.
struct Host {
  // At the first OpenMP call. May return null.
  ompt_start_tool_result_t* (*find_tool)();
  void (*report_untraced)(const LoadedObject& runtime, std::string_view why);
};

// By what it defines: wheels rename it, and conda-forge gives its name to LLVM's runtime.
bool is_libgomp(const LoadedObject& object);

void attach(const LoadedObjects& loaded, const Host& host);

}  // namespace furrow::libgomp
