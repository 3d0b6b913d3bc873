// The machine's agents, and which of them each device of a trace is.
#pragma once

#include <cstdint>
#include <vector>

#include "common/discovery/topology.h"

namespace furrow::rocprofv3 {

class Agents {
 public:
  Agents();

  // A device that the kernel does not list becomes an agent with nothing but ids and a name.
  const rocprofiler_agent_t& of_device(int32_t number);
  [[nodiscard]] const amd::Topology& all() const { return all_; }

 private:
  const rocprofiler_agent_t& add(rocprofiler_agent_type_t type, std::string name);

  amd::Topology all_;
  const rocprofiler_agent_t* host_ = nullptr;
  std::vector<const rocprofiler_agent_t*> gpus_;  // as the HSA runtime numbers them
};

}  // namespace furrow::rocprofv3
