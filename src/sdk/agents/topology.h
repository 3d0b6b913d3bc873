// Reads what the kernel tells of the machine's CPUs and AMD GPUs.
#pragma once

#include <rocprofiler-sdk/agent.h>

#include <memory>
#include <string>
#include <vector>

namespace furrow::sdk {

// `info` points into the other members.
struct Agent {
  rocprofiler_agent_t info{};
  std::string name;
  std::string product_name;
  std::string model_name;
  std::vector<rocprofiler_agent_mem_bank_t> banks;
  std::vector<rocprofiler_agent_cache_t> caches;
  std::vector<rocprofiler_agent_io_link_t> links;
};

using Topology = std::vector<std::unique_ptr<Agent>>;

// The nodes of the KFD driver or, where it shows none, the NUMA nodes that have CPUs. `root` goes
// before every path, and is empty for this machine.
Topology read_topology(const std::string& root);

}  // namespace furrow::sdk
