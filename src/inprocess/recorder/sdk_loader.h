// The tool SDK is a library of its own, which is loaded only if the process has tools.
#pragma once

namespace furrow::recorder {

// These load nothing, and wait for no dlopen.
bool tools_are_possible();
bool sdk_is_loaded();

// One of the SDK's functions if there are tools, else null. The SDK is the one that the process has
// already, which may be AMD's, or else Furrow's.
void* sdk_function(const char* name);

// Loads the SDK now if tools are listed and the process has OpenMP, so that the runtime finds it,
// or else so that the SDK can say why the tools got nothing. Starts no tool.
void load_sdk_ahead_of_openmp();

}  // namespace furrow::recorder
