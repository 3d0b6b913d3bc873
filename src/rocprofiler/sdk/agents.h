// This machine's agents. They are read when first asked for, and last as long as the process.
#pragma once

#include <rocprofiler-sdk/agent.h>

#include <span>

namespace furrow::sdk {

// In the order of their logical node ids.
std::span<const rocprofiler_agent_t* const> agents();

// Null if there is none.
const rocprofiler_agent_t* find_agent(rocprofiler_agent_id_t id);

}  // namespace furrow::sdk
