#include "rocprofiler/rocprofv3/agents.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "base/text.h"
#include "rocprofiler/rocprofv3/flags.h"

namespace furrow::rocprofv3 {

Agents::Agents() : all_(amd::read_topology("")) {
  for (const auto& agent : all_) {
    const rocprofiler_agent_t& info = agent->info;
    if (info.type == ROCPROFILER_AGENT_TYPE_CPU && host_ == nullptr) host_ = &info;
    if (info.type == ROCPROFILER_AGENT_TYPE_GPU && info.runtime_visibility.hsa != 0)
      gpus_.push_back(&info);
  }
  if (host_ == nullptr) host_ = &add(ROCPROFILER_AGENT_TYPE_CPU, "host");

  // The variable that hides GPUs also orders them.
  const char* visible = std::getenv("ROCR_VISIBLE_DEVICES");
  const std::vector<std::string> order = words_in(lowered(visible != nullptr ? visible : ""), ", ");
  std::ranges::sort(gpus_, {}, [&order](const rocprofiler_agent_t* gpu) {
    const auto place = std::ranges::find_if(order, [gpu](const std::string& word) {
      return word == std::to_string(gpu->logical_node_type_id) ||
             word == fmt::format("gpu-{:016x}", gpu->uuid.value);
    });
    return std::pair(place, gpu->logical_node_id);
  });
}

const rocprofiler_agent_t& Agents::of_device(int32_t number) {
  if (number < 0) return *host_;
  while (gpus_.size() <= static_cast<size_t>(number)) {
    gpus_.push_back(&add(ROCPROFILER_AGENT_TYPE_GPU, fmt::format("device {}", gpus_.size())));
  }
  return *gpus_[static_cast<size_t>(number)];
}

const rocprofiler_agent_t& Agents::add(rocprofiler_agent_type_t type, std::string name) {
  const rocprofiler_agent_t last = all_.empty() ? rocprofiler_agent_t{} : all_.back()->info;
  const bool is_first = all_.empty();
  amd::Agent& agent = *all_.emplace_back(std::make_unique<amd::Agent>());
  agent.name = std::move(name);
  rocprofiler_agent_t& info = agent.info;
  info.size = sizeof info;
  info.id = {last.id.handle + 1};
  info.type = type;
  info.node_id = is_first ? 0 : last.node_id + 1;
  info.logical_node_id = static_cast<int32_t>(all_.size() - 1);
  info.name = agent.name.c_str();
  info.vendor_name = info.product_name = info.model_name = "";
  return info;
}

}  // namespace furrow::rocprofv3
