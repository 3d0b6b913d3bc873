// Looks through the process's modules and its environment, for tools.
#pragma once

#include <rocprofiler-sdk/registration.h>

#include <string>
#include <vector>

namespace furrow::sdk {

struct FoundTool {
  rocprofiler_configure_func_t configure;
  std::string origin;
};

// In order of priority, each once: the forced one, those of ROCP_TOOL_LIBRARIES, the program's, and
// then those of its libraries as they were loaded.
std::vector<FoundTool> find_tools(rocprofiler_configure_func_t forced);

// Whether `find_tools` has anything to try. Loads nothing.
bool tools_are_in_sight();

// For tools that start after ROCTx has looked and found none.
void tell_roctx_of_tools();

// Has `function` called before the static destructors that the program or library with this address
// has so far. The library stays loaded.
//
// atexit alone does that only once the program has started. What is registered earlier, from a
// library's constructor, runs after the loader has had every library destroy its objects.
void before_destructors_of(const void* address, void (*function)(void*));

// Whether a variable of the environment is set to a number but 0, or to a word for yes.
bool is_switched_on(const char* variable);

}  // namespace furrow::sdk
