// Reads what the kernel tells of the machine's CPUs and AMD GPUs.
#pragma once

#include <rocprofiler-sdk/agent.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace furrow::amd {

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

inline constexpr std::string_view kUuidPrefix = "GPU-";  // hexadecimal digits follow

// A GPU's place in the list of numbers and UUIDs in the first of these variables that is set, or
// `ordinal` if none is.
std::optional<uint32_t> visible_ordinal(std::initializer_list<const char*> variables,
                                        uint32_t ordinal, uint64_t uuid);

}  // namespace furrow::amd
