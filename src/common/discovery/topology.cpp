#include "common/discovery/topology.h"

#include <cstdio>
#include <cstdlib>

#include "common/discovery/system_files.h"

namespace furrow::amd {
namespace topology {
namespace {

using namespace system_files;

constexpr uint64_t kFirstAgentHandle = 0x8000;  // apart from the other sorts of handle

struct Processor {
  uint32_t number;
  uint32_t apic_id;  // what the driver calls a core's id
  uint32_t family = 0;
  uint32_t mhz = 0;
  std::string model{};
};

std::vector<Processor> read_processors(const std::string& root) {
  const std::string text = text_of(root + "/proc/cpuinfo");
  std::vector<Processor> processors;
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find("\n\n", begin), text.size());
    const auto value = [block = std::string_view(text).substr(begin, end - begin)](auto key) {
      return value_in(block, key, ':');
    };
    if (const auto number = whole_number(value("processor"))) {
      processors.push_back({.number = *number,
                            .apic_id = whole_number(value("apicid")).value_or(*number),
                            .family = leading_number(value("cpu family")),
                            .mhz = leading_number(value("cpu MHz")),
                            .model = std::string(value("model name"))});
    }
  }
  if (!processors.empty()) return processors;
  for (const NumberedFolder& cpu : numbered_folders(root + "/sys/devices/system/cpu", "cpu")) {
    processors.push_back({.number = cpu.number, .apic_id = cpu.number});
  }
  return processors;
}

void name_after(Agent& agent, const Processor& processor) {
  agent.name = agent.product_name = processor.model;
  agent.info.family_id = processor.family;
}

// The KFD driver's nodes.

struct Properties {
  explicit Properties(const NumberedFolder& folder) : text(text_of(folder.path + "properties")) {}

  // Leaves `field` alone if the value is missing, or does not fit.
  template <typename Field>
  void read(std::string_view key, Field& field) const {
    using Number = std::conditional_t<sizeof field == 2, uint16_t,
                                      std::conditional_t<sizeof field == 4, uint32_t, uint64_t>>;
    if (const auto number = whole_number<Number>(value_in(text, key, ' '))) {
      static_assert(sizeof field == sizeof *number);
      __builtin_memcpy(&field, &*number, sizeof field);  // an enum need not know the value
    }
  }

  std::string text;
};

// The members are named after the driver's keys.
#define FURROW_READ(member) from.read(#member, into.member)

void read_part(const Properties& from, rocprofiler_agent_mem_bank_t& into) {
  FURROW_READ(heap_type);
  FURROW_READ(flags);
  FURROW_READ(width);
  FURROW_READ(mem_clk_max);
  FURROW_READ(size_in_bytes);
}

void read_part(const Properties& from, rocprofiler_agent_cache_t& into) {
  FURROW_READ(processor_id_low);
  FURROW_READ(size);
  FURROW_READ(level);
  FURROW_READ(cache_line_size);
  FURROW_READ(cache_lines_per_tag);
  FURROW_READ(association);
  FURROW_READ(latency);
  FURROW_READ(type);
}

void read_part(const Properties& from, rocprofiler_agent_io_link_t& into) {
  FURROW_READ(type);
  FURROW_READ(version_major);
  FURROW_READ(version_minor);
  FURROW_READ(node_from);
  FURROW_READ(node_to);
  FURROW_READ(weight);
  FURROW_READ(min_latency);
  FURROW_READ(max_latency);
  FURROW_READ(min_bandwidth);
  FURROW_READ(max_bandwidth);
  FURROW_READ(recommended_transfer_size);
  FURROW_READ(flags);
}

void read_any_node(const Properties& from, rocprofiler_agent_t& into) {
  FURROW_READ(cpu_cores_count);
  FURROW_READ(simd_count);
  FURROW_READ(mem_banks_count);
  FURROW_READ(caches_count);
  FURROW_READ(io_links_count);
  FURROW_READ(cpu_core_id_base);
  FURROW_READ(simd_id_base);
  FURROW_READ(max_waves_per_simd);
  FURROW_READ(lds_size_in_kb);
  FURROW_READ(gds_size_in_kb);
  FURROW_READ(num_gws);
  FURROW_READ(wave_front_size);
  FURROW_READ(num_xcc);
  FURROW_READ(array_count);
  FURROW_READ(simd_arrays_per_engine);
  FURROW_READ(cu_per_simd_array);
  FURROW_READ(simd_per_cu);
  FURROW_READ(max_slots_scratch_cu);
  FURROW_READ(gfx_target_version);
  FURROW_READ(vendor_id);
  FURROW_READ(device_id);
  FURROW_READ(location_id);
  FURROW_READ(domain);
  FURROW_READ(drm_render_minor);
  FURROW_READ(num_sdma_engines);
  FURROW_READ(num_sdma_xgmi_engines);
  FURROW_READ(num_sdma_queues_per_engine);
  FURROW_READ(num_cp_queues);
  FURROW_READ(max_engine_clk_ccompute);
  FURROW_READ(hive_id);
}

void read_gpu_node(const Properties& from, rocprofiler_agent_t& into) {
  FURROW_READ(max_engine_clk_fcompute);
  FURROW_READ(sdma_fw_version);
  FURROW_READ(fw_version);
  FURROW_READ(capability);
  FURROW_READ(local_mem_size);
  from.read("unique_id", into.uuid);

  constexpr uint32_t kMicrocodeBits = 0x3ff;
  into.fw_version.Value &= kMicrocodeBits;
  into.sdma_fw_version.Value &= kMicrocodeBits;

  // The HSA runtime's limits, which are the same on every GPU.
  constexpr uint32_t kWorkgroup = 1024;
  into.workgroup_max_size = kWorkgroup;
  into.workgroup_max_dim = {kWorkgroup, kWorkgroup, kWorkgroup};
  into.grid_max_size = UINT32_MAX;
  into.grid_max_dim = {UINT32_MAX, UINT32_MAX, UINT32_MAX};
}

#undef FURROW_READ

template <typename Part>
std::vector<Part> read_parts(const std::string& folder, uint32_t count) {
  std::vector<Part> parts;
  for (const NumberedFolder& part : numbered_folders(folder)) {
    if (part.number < count) read_part(Properties(part), parts.emplace_back());
  }
  return parts;
}

// The driver's AMDGPU_FAMILY_* number, which sysfs does not show.
uint32_t gpu_family(uint32_t target) {
  struct Family {
    uint32_t first_target, last_target, id;
  };
  // APUs have families of their own, and so come before the generations.
  constexpr Family kFamilies[] = {
      {70000, 70000, 125},   {80001, 80001, 135},   {90002, 90002, 142},   {90009, 90009, 142},
      {90012, 90012, 142},   {100303, 100303, 144}, {100305, 100305, 146}, {100306, 100306, 149},
      {110003, 110003, 148}, {110500, 110599, 150}, {70000, 79999, 120},   {80000, 89999, 130},
      {90000, 99999, 141},   {100000, 109999, 143}, {110000, 110099, 145}, {120000, 120099, 152}};
  for (const Family& family : kFamilies) {
    if (family.first_target <= target && target <= family.last_target) return family.id;
  }
  return 0;
}

// libdrm's list of products by device and revision, or else what the board says of itself.
std::string gpu_product(const std::string& root, const rocprofiler_agent_t& gpu) {
  const std::string device =
      root + "/sys/class/drm/renderD" + std::to_string(gpu.drm_render_minor) + "/device/";
  const std::string revision_text = text_of(device + "revision");
  if (revision_text.starts_with("0x")) {
    const uint32_t revision = leading_number(std::string_view(revision_text).substr(2), 16);
    for (const char* prefix : {"/opt/amdgpu", "/usr"}) {
      const std::string products = text_of(root + prefix + "/share/libdrm/amdgpu.ids");
      for (const std::string_view line : pieces_of(products, "\n")) {
        const auto columns = pieces_of(line, ",");
        if (columns.size() >= 3 && whole_number(columns[0], 16) == gpu.device_id &&
            whole_number(columns[1], 16) == revision) {
          return std::string(columns[2]);
        }
      }
    }
  }
  std::string own_name = text_of(device + "product_name");
  return own_name.empty() ? "AMD Radeon Graphics" : own_name;
}

void name_gpu(const std::string& root, Agent& agent) {
  const uint32_t target = agent.info.gfx_target_version;
  std::array<char, 16> name{};
  std::snprintf(name.data(), name.size(), "gfx%u%u%x", target / 10000 % 100, target / 100 % 100,
                target % 100);
  agent.name = name.data();
  agent.product_name = gpu_product(root, agent.info);
  agent.info.family_id = gpu_family(target);
}

Agent& add_agent(Topology& agents, uint32_t node) {
  Agent& agent = *agents.emplace_back(std::make_unique<Agent>());
  agent.info.node_id = node;
  agent.info.num_xcc = 1;  // older drivers do not say
  return agent;
}

Topology read_driver_nodes(const std::string& root, const std::vector<Processor>& processors) {
  Topology agents;
  for (const NumberedFolder& node : numbered_folders(root + "/sys/class/kfd/kfd/topology/nodes")) {
    const Properties properties(node);
    if (properties.text.empty()) continue;  // a GPU that this container may not use
    Agent& agent = add_agent(agents, node.number);
    rocprofiler_agent_t& info = agent.info;
    read_any_node(properties, info);
    info.gpu_id = leading_number<uint64_t>(text_of(node.path + "gpu_id"));
    agent.model_name = text_of(node.path + "name");
    agent.banks =
        read_parts<rocprofiler_agent_mem_bank_t>(node.path + "mem_banks", info.mem_banks_count);
    agent.caches = read_parts<rocprofiler_agent_cache_t>(node.path + "caches", info.caches_count);
    agent.links =
        read_parts<rocprofiler_agent_io_link_t>(node.path + "io_links", info.io_links_count);

    if (info.cpu_cores_count > 0) {
      info.type = ROCPROFILER_AGENT_TYPE_CPU;
      const auto first = std::ranges::find(processors, info.cpu_core_id_base, &Processor::apic_id);
      if (first != processors.end()) name_after(agent, *first);
    } else if (info.simd_count > 0) {
      info.type = ROCPROFILER_AGENT_TYPE_GPU;
      read_gpu_node(properties, info);
      name_gpu(root, agent);
    }
  }
  return agents;
}

// The system's nodes, described as the driver would describe them.

// A shared cache is listed once, under the first of its processors.
void add_caches(Agent& agent, const std::string& cpu_folder, const Processor& processor,
                const std::vector<const Processor*>& earlier) {
  for (const NumberedFolder& index : numbered_folders(cpu_folder + "/cache", "index")) {
    const std::string sharers = text_of(index.path + "shared_cpu_list");
    const auto shares = [&](const Processor* other) { return lists_cpu(sharers, other->number); };
    if (std::ranges::any_of(earlier, shares)) continue;

    const auto number = [&](const char* file) {
      return leading_number(text_of(index.path + file));
    };
    const std::string type = text_of(index.path + "type");
    rocprofiler_agent_cache_t& cache = agent.caches.emplace_back();
    cache.processor_id_low = processor.apic_id;
    cache.size = number("size");
    cache.level = number("level");
    cache.cache_line_size = number("coherency_line_size");
    cache.cache_lines_per_tag = number("physical_line_partition");
    cache.association = number("ways_of_associativity");
    cache.type.ui32.Data = type != "Instruction";
    cache.type.ui32.Instruction = type != "Data";
    cache.type.ui32.CPU = 1;
  }
}

void add_memory(Agent& agent, std::string_view meminfo) {
  constexpr std::string_view kTotal = "MemTotal:";  // a node's file has more before it on the line
  const size_t at = meminfo.find(kTotal);
  if (at == meminfo.npos) return;
  const auto kib = leading_number<uint64_t>(trimmed(meminfo.substr(at + kTotal.size())));
  if (kib == 0) return;
  rocprofiler_agent_mem_bank_t& bank = agent.banks.emplace_back();
  bank.heap_type = HSA_HEAPTYPE_SYSTEM;
  bank.size_in_bytes = kib << 10;
}

Topology read_system_nodes(const std::string& root, const std::vector<Processor>& processors) {
  Topology agents;
  const auto add_node = [&](uint32_t node, std::string_view cpus, const std::string& meminfo) {
    Agent* agent = nullptr;
    std::vector<const Processor*> members;
    for (const Processor& processor : processors) {
      if (!lists_cpu(cpus, processor.number)) continue;
      const std::string folder =
          root + "/sys/devices/system/cpu/cpu" + std::to_string(processor.number);
      if (agent == nullptr) {
        agent = &add_agent(agents, node);
        agent->info.type = ROCPROFILER_AGENT_TYPE_CPU;
        agent->info.cpu_core_id_base = processor.apic_id;
        const uint32_t khz = leading_number(text_of(folder + "/cpufreq/cpuinfo_max_freq"));
        agent->info.max_engine_clk_ccompute = khz != 0 ? khz / 1000 : processor.mhz;
        name_after(*agent, processor);
        add_memory(*agent, text_of(meminfo));
      }
      ++agent->info.cpu_cores_count;
      add_caches(*agent, folder, processor, members);
      members.push_back(&processor);
    }
  };
  for (const NumberedFolder& node : numbered_folders(root + "/sys/devices/system/node", "node")) {
    add_node(node.number, text_of(node.path + "cpulist"), node.path + "meminfo");
  }
  if (agents.empty()) add_node(0, "0-4294967295", root + "/proc/meminfo");
  return agents;
}

// What follows from the rest.

void set_visibility(rocprofiler_agent_t& info) {
  bool to_hsa = info.type == ROCPROFILER_AGENT_TYPE_CPU;
  bool to_hip = to_hsa;
  if (info.type == ROCPROFILER_AGENT_TYPE_GPU) {
    // HIP counts among the GPUs that HSA lets through.
    const auto in_hsa =
        visible_ordinal({"ROCR_VISIBLE_DEVICES"}, static_cast<uint32_t>(info.logical_node_type_id),
                        info.uuid.value);
    to_hsa = in_hsa.has_value();
    to_hip = in_hsa &&
             visible_ordinal({"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"},
                             *in_hsa, info.uuid.value);
  }
  info.runtime_visibility = {
      .hsa = to_hsa, .hip = to_hip, .rccl = to_hip, .rocdecode = to_hip, .reserved = 0};
}

void set_unit_counts(rocprofiler_agent_t& info) {
  const auto ratio = [](uint32_t whole, uint32_t part) { return part != 0 ? whole / part : 0; };
  const uint32_t gpu_units = ratio(info.simd_count, info.simd_per_cu);
  info.cu_count = info.type == ROCPROFILER_AGENT_TYPE_CPU ? info.cpu_cores_count : gpu_units;
  info.max_waves_per_cu = info.simd_per_cu * info.max_waves_per_simd;
  info.num_shader_banks = ratio(info.array_count, info.simd_arrays_per_engine);
  info.cu_per_engine = ratio(gpu_units, info.num_shader_banks);
}

void point_at_parts(Agent& agent) {
  rocprofiler_agent_t& info = agent.info;
  const auto point = [](const auto& parts, auto& first, uint32_t& count) {
    first = parts.empty() ? nullptr : parts.data();
    count = static_cast<uint32_t>(parts.size());
  };
  point(agent.banks, info.mem_banks, info.mem_banks_count);
  point(agent.caches, info.caches, info.caches_count);
  point(agent.links, info.io_links, info.io_links_count);
  info.name = agent.name.c_str();
  info.product_name = agent.product_name.c_str();
  info.model_name = agent.model_name.c_str();
  constexpr std::array<const char*, ROCPROFILER_AGENT_TYPE_LAST> kVendors = {"", "CPU", "AMD"};
  info.vendor_name = kVendors[info.type];
}

void complete(Topology& agents) {
  int32_t count = 0;
  std::array<int32_t, ROCPROFILER_AGENT_TYPE_LAST> count_of_type{};
  for (const auto& agent : agents) {
    rocprofiler_agent_t& info = agent->info;
    info.size = sizeof info;
    info.id.handle = kFirstAgentHandle + static_cast<uint64_t>(count);
    info.logical_node_id = count++;
    info.logical_node_type_id = count_of_type[info.type]++;
    set_unit_counts(info);
    set_visibility(info);
    point_at_parts(*agent);
  }
}

}  // namespace
}  // namespace topology

std::optional<uint32_t> visible_ordinal(std::initializer_list<const char*> variables,
                                        uint32_t ordinal, uint64_t uuid) {
  using namespace system_files;
  std::string_view list;
  for (const char* variable : variables) {
    const char* value = std::getenv(variable);
    if (value != nullptr && list.empty()) list = value;
  }
  if (list.empty()) return ordinal;
  uint32_t place = 0;
  for (const std::string_view entry : pieces_of(list, ", ")) {
    if (entry.starts_with(kUuidPrefix)
            ? whole_number<uint64_t>(entry.substr(kUuidPrefix.size()), 16) == uuid
            : whole_number(entry) == ordinal) {
      return place;
    }
    ++place;
  }
  return std::nullopt;
}

Topology read_topology(const std::string& root) {
  const auto processors = topology::read_processors(root);
  Topology agents = topology::read_driver_nodes(root, processors);
  if (agents.empty()) agents = topology::read_system_nodes(root, processors);
  topology::complete(agents);
  return agents;
}

}  // namespace furrow::amd
