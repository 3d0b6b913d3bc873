#include "rocprofiler/sdk/agents.h"

#include <mutex>

#include "common/discovery/topology.h"
#include "inprocess/sources/amd/globals.h"
#include "rocprofiler/kinds/enum_names.h"

namespace furrow::sdk {
namespace {

struct KnownAgents {
  std::once_flag is_read;
  amd::Topology topology;
  std::vector<const rocprofiler_agent_t*> infos;
};

}  // namespace

std::span<const rocprofiler_agent_t* const> agents() {
  auto& known = global<KnownAgents>();
  std::call_once(known.is_read, [&known] {
    known.topology = amd::read_topology("");
    for (const auto& agent : known.topology) known.infos.push_back(&agent->info);
  });
  return known.infos;
}

const rocprofiler_agent_t* find_agent(rocprofiler_agent_id_t id) {
  for (const rocprofiler_agent_t* agent : agents()) {
    if (agent->id.handle == id.handle) return agent;
  }
  return nullptr;
}

}  // namespace furrow::sdk

using namespace furrow::sdk;

rocprofiler_status_t rocprofiler_query_available_agents(
    rocprofiler_agent_version_t version, rocprofiler_query_available_agents_cb_t callback,
    size_t agent_size, void* user_data) {
  if (number_of(version) != ROCPROFILER_AGENT_INFO_VERSION_0) {
    return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  }
  if (agent_size > sizeof(rocprofiler_agent_v0_t)) return ROCPROFILER_STATUS_ERROR_INCOMPATIBLE_ABI;
  if (callback == nullptr) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  std::vector<const void*> list(agents().begin(), agents().end());  // the tool may write to it
  return callback(version, list.data(), list.size(), user_data);
}
