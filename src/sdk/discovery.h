// Looks through the process and its environment.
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

// Whether a variable of the environment is set to a number but 0, or to a word for yes.
bool is_switched_on(const char* variable);

}  // namespace furrow::sdk
