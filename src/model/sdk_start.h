// How runtimes wait for the tools to start.
#pragma once

namespace furrow {

// A wait has to end, since a tool's start may itself be waiting for the thread that waits.
inline constexpr int kToolStartPatienceSeconds = 5;

}  // namespace furrow

// In Furrow's SDK only. Starts the tools, or waits for the thread that is starting them. Returns
// false if they are not ready even so. A runtime calls this before it takes any lock of its own.
extern "C" [[gnu::visibility("default")]] bool rocprofiler_furrow_start_tools();
