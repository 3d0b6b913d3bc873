#include "common/discovery/topology.h"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

namespace furrow::testing {
namespace {

class Topology : public ::testing::Test {
 protected:
  void SetUp() override {
    root = std::filesystem::temp_directory_path() / "furrow-test-XXXXXX";
    ASSERT_NE(mkdtemp(root.data()), nullptr);
    set_variables({});
  }

  void TearDown() override {
    std::filesystem::remove_all(root);
    set_variables({});
  }

  static void set_variables(const std::map<std::string, std::string>& values) {
    for (const char* name : {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES",
                             "GPU_DEVICE_ORDINAL"}) {
      values.contains(name) ? setenv(name, values.at(name).c_str(), 1) : unsetenv(name);
    }
  }

  void put(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(root + path).parent_path());
    std::ofstream(root + path) << text << "\n";
  }

  void put_node(const std::string& path, const std::string& text) const {
    put("/sys/class/kfd/kfd/topology/nodes/" + path, text);
  }

  // Two sockets of two, numbered alternately.
  void put_processors() const {
    std::string cpuinfo;
    for (int cpu = 0; cpu < 4; ++cpu) {
      cpuinfo += "processor\t: " + std::to_string(cpu) + "\ncpu family\t: 25\nmodel\t\t: 1\n" +
                 "model name\t: Socket: " + std::to_string(cpu % 2) + "\ncpu MHz\t\t: 1999.5\n" +
                 "apicid\t\t: " + std::to_string(cpu % 2 * 64 + cpu / 2) + "\n\n";
      const std::string cache = "/sys/devices/system/cpu/cpu" + std::to_string(cpu) + "/cache/";
      put(cache + "index0/type", "Data");
      put(cache + "index0/level", "1");
      put(cache + "index0/size", "32K");
      put(cache + "index0/coherency_line_size", "64");
      put(cache + "index0/physical_line_partition", "1");
      put(cache + "index0/ways_of_associativity", "8");
      put(cache + "index0/shared_cpu_list", std::to_string(cpu));
      put(cache + "index1/type", "Unified");
      put(cache + "index1/level", "3");
      put(cache + "index1/shared_cpu_list", cpu % 2 == 0 ? "0,2" : "1,3");
    }
    put("/proc/cpuinfo", cpuinfo);
    put("/proc/meminfo", "MemTotal:       3000 kB\nMemFree:  1 kB");
  }

  void put_numa_nodes() const {
    put("/sys/devices/system/node/node0/cpulist", "0,2");
    put("/sys/devices/system/node/node0/meminfo", "\nNode 0 MemTotal:  1000 kB");
    put("/sys/devices/system/node/node2/cpulist", "");
    put("/sys/devices/system/node/node10/cpulist", "1-1,3-9");
    put("/sys/devices/system/node/node10/meminfo", "Node 10 MemTotal:  8000000 kB");
    put("/sys/devices/system/cpu/cpu1/cpufreq/cpuinfo_max_freq", "3500000");
  }

  void put_gpu(const std::string& node, const std::string& unique_id) const {
    put_node(node + "/name", "aldebaran");
    put_node(node + "/gpu_id", "4711");
    put_node(node + "/properties",
             "cpu_cores_count 0\nsimd_count 440\nmem_banks_count 1\ncaches_count 1\n"
             "io_links_count 1\nmax_waves_per_simd 8\nwave_front_size 64\narray_count 8\n"
             "simd_arrays_per_engine 1\nsimd_per_cu 4\ngfx_target_version 90010\nvendor_id 4098\n"
             "device_id 29708\ndrm_render_minor 128\nhive_id 18446744073709551615\n"
             "fw_version 1102\nsdma_fw_version 1032\ncapability 746037888\n"
             "max_engine_clk_fcompute 1700\nunique_id " +
                 unique_id);
    put_node(node + "/mem_banks/0/properties",
             "heap_type 1\nsize_in_bytes 68702699520\nflags 2\nwidth 4096\nmem_clk_max 1600");
    put_node(node + "/caches/0/properties",
             "processor_id_low 2147487744\nlevel 2\nsize 8192\ncache_line_size 128\n"
             "association 16\ntype 9\nsibling_map 1,0,0");
    put_node(node + "/io_links/0/properties",
             "type 11\nnode_from 1\nnode_to 0\nweight 15\nmax_bandwidth 50000\nflags 1");
  }

  // The rows stay valid until the next call.
  std::vector<rocprofiler_agent_t> read() {
    agents = amd::read_topology(root);
    std::vector<rocprofiler_agent_t> rows;
    rows.reserve(agents.size());
    for (const auto& agent : agents) rows.push_back(agent->info);
    return rows;
  }

  std::string root;
  amd::Topology agents;
};

TEST_F(Topology, GivesACpuAgentForEachNumaNodeWithProcessors) {
  put_processors();
  put_numa_nodes();
  const auto found = read();
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[0].max_engine_clk_ccompute, 1999U);
  EXPECT_EQ(found[0].mem_banks[0].size_in_bytes, 1'024'000U);
  EXPECT_NE(found[0].id.handle, found[1].id.handle);

  const rocprofiler_agent_t& cpu = found[1];
  EXPECT_EQ(cpu.type, ROCPROFILER_AGENT_TYPE_CPU);
  EXPECT_EQ(std::tuple(cpu.node_id, cpu.logical_node_id, cpu.logical_node_type_id),
            std::tuple(10U, 1, 1));
  EXPECT_EQ(std::tuple(cpu.cpu_cores_count, cpu.cu_count, cpu.cpu_core_id_base, cpu.family_id,
                       cpu.max_engine_clk_ccompute),
            std::tuple(2U, 2U, 64U, 25U, 3500U));
  EXPECT_STREQ(cpu.name, "Socket: 1");
  EXPECT_STREQ(cpu.vendor_name, "CPU");
  EXPECT_EQ(cpu.mem_banks[0].size_in_bytes, 8'192'000'000U);

  ASSERT_EQ(cpu.caches_count, 3U);
  EXPECT_EQ(std::tuple(cpu.caches[1].level, cpu.caches[1].type.Value), std::tuple(3U, 7U));
  const rocprofiler_agent_cache_t& cache = cpu.caches[2];
  EXPECT_EQ(std::tuple(cache.processor_id_low, cache.size, cache.level, cache.cache_line_size,
                       cache.cache_lines_per_tag, cache.association, cache.type.Value),
            std::tuple(65U, 32U, 1U, 64U, 1U, 8U, 5U));
}

TEST_F(Topology, MakesDoWithLessAndLess) {
  put_processors();
  auto found = read();
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(std::tuple(found[0].cpu_cores_count, found[0].mem_banks[0].size_in_bytes),
            std::tuple(4U, 3'072'000U));

  std::filesystem::remove_all(root + "/proc");
  found = read();
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(std::tuple(found[0].cpu_cores_count, found[0].mem_banks), std::tuple(4U, nullptr));
  EXPECT_STREQ(found[0].name, "");

  std::filesystem::remove_all(root + "/sys");
  EXPECT_TRUE(read().empty());
}

TEST_F(Topology, TakesTheDriversNodesWhereThereAreAny) {
  put_processors();
  put_numa_nodes();
  put_node("0/properties", "cpu_cores_count 2\nsimd_count 0\ncpu_core_id_base 64");
  put_node("1/properties", "");
  put_gpu("2", "255");
  put_node("3/properties", "cpu_cores_count 0\nsimd_count 0\nnum_xcc 8");
  const auto found = read();
  ASSERT_EQ(found.size(), 3U);
  EXPECT_STREQ(found[0].product_name, "Socket: 1");
  EXPECT_EQ(std::tuple(found[2].type, found[2].num_xcc),
            std::tuple(ROCPROFILER_AGENT_TYPE_NONE, 8U));

  const rocprofiler_agent_t& gpu = found[1];
  EXPECT_EQ(std::tuple(gpu.type, gpu.node_id, gpu.logical_node_id, gpu.logical_node_type_id),
            std::tuple(ROCPROFILER_AGENT_TYPE_GPU, 2U, 1, 0));
  EXPECT_THAT((std::vector<std::string>{gpu.name, gpu.vendor_name, gpu.model_name}),
              ::testing::ElementsAre("gfx90a", "AMD", "aldebaran"));
  EXPECT_EQ(std::tuple(gpu.cu_count, gpu.max_waves_per_cu, gpu.num_shader_banks, gpu.cu_per_engine,
                       gpu.num_xcc, gpu.family_id, gpu.workgroup_max_dim.z, gpu.grid_max_size),
            std::tuple(110U, 32U, 8U, 13U, 1U, 141U, 1024U, UINT32_MAX));
  EXPECT_EQ(std::tuple(gpu.gpu_id, gpu.uuid.value, gpu.hive_id, gpu.vendor_id, gpu.device_id),
            std::tuple(4711U, 255U, UINT64_MAX, 0x1002, 0x740c));
  EXPECT_EQ(std::tuple(gpu.fw_version.Value, gpu.sdma_fw_version.Value, gpu.capability.Value),
            std::tuple(78U, 8U, 746037888U));

  ASSERT_EQ(std::tuple(gpu.mem_banks_count, gpu.caches_count, gpu.io_links_count),
            std::tuple(1U, 1U, 1U));
  EXPECT_EQ(std::tuple(gpu.mem_banks->heap_type, gpu.mem_banks->size_in_bytes,
                       gpu.mem_banks->flags.MemoryProperty),
            std::tuple(HSA_HEAPTYPE_FRAME_BUFFER_PUBLIC, 68702699520U, 2U));
  EXPECT_EQ(std::tuple(gpu.caches->size, gpu.caches->cache_line_size, gpu.caches->type.Value),
            std::tuple(8192U, 128U, 9U));
  EXPECT_EQ(std::tuple(gpu.io_links->type, gpu.io_links->weight, gpu.io_links->max_bandwidth),
            std::tuple(HSA_IOLINK_TYPE_XGMI, 15U, 50000U));
}

TEST_F(Topology, NamesAProductFromTheBestSourceThereIs) {
  put_gpu("0", "1");
  EXPECT_STREQ(read().at(0).product_name, "AMD Radeon Graphics");
  put("/sys/class/drm/renderD128/device/revision", "0xc1");
  put("/sys/class/drm/renderD128/device/product_name", "From the board");
  EXPECT_STREQ(read().at(0).product_name, "From the board");
  put("/usr/share/libdrm/amdgpu.ids", "# a, b, c\n1.0.0\n740C,\t01,\tOther\n740C,\tC1,\tListed");
  EXPECT_STREQ(read().at(0).product_name, "Listed");
}

TEST_F(Topology, FollowsTheVariablesThatHideGpus) {
  put_node("0/properties", "cpu_cores_count 2");
  put_gpu("1", "10");
  put_gpu("2", "11");
  put_gpu("3", "12");
  // For each agent: 0 if hidden, 1 if HSA alone sees it, and 2 if all do.
  const auto seen_with = [this](const std::map<std::string, std::string>& variables) {
    set_variables(variables);
    std::string seen;
    for (const rocprofiler_agent_t& agent : read()) {
      const auto& by = agent.runtime_visibility;
      seen += std::to_string(by.hsa + (by.hip & by.rccl & by.rocdecode));
    }
    return seen;
  };
  EXPECT_EQ(seen_with({}), "2222");
  EXPECT_EQ(seen_with({{"ROCR_VISIBLE_DEVICES", ""}}), "2222");
  EXPECT_EQ(seen_with({{"ROCR_VISIBLE_DEVICES", "0, GPU-C"}}), "2202");
  EXPECT_EQ(seen_with({{"ROCR_VISIBLE_DEVICES", "2,1"}, {"HIP_VISIBLE_DEVICES", "0"}}), "2012");
  EXPECT_EQ(seen_with({{"HIP_VISIBLE_DEVICES", "1"}, {"CUDA_VISIBLE_DEVICES", "0"}}), "2121");
  EXPECT_EQ(seen_with({{"CUDA_VISIBLE_DEVICES", "0"}, {"GPU_DEVICE_ORDINAL", "2"}}), "2211");
  EXPECT_EQ(seen_with({{"GPU_DEVICE_ORDINAL", "2"}}), "2112");
  EXPECT_EQ(seen_with({{"ROCR_VISIBLE_DEVICES", "-1,GPU-,x,99999999999999999999"}}), "2000");
}

TEST_F(Topology, LeavesOutWhatIsMalformed) {
  put_node("0/properties",
           "simd_count 4\nsimd_per_cu 0\nsimd_arrays_per_engine 1\narray_count 1\nvendor_id 65536\n"
           "domain -1\nnum_gws 3x\ncaches_count 4000000000\nmem_banks_count 1\nhive_id");
  put_node("0/caches/0/properties", "level 1");
  const auto found = read();
  ASSERT_EQ(found.size(), 1U);
  const rocprofiler_agent_t& gpu = found[0];
  EXPECT_EQ(gpu.cu_count + gpu.vendor_id + gpu.domain + gpu.num_gws + gpu.hive_id, 0U);
  EXPECT_EQ(std::tuple(gpu.caches_count, gpu.mem_banks_count), std::tuple(1U, 0U));
}

TEST_F(Topology, SurvivesAnyOneFileBeingNonsense) {
  put_processors();
  put_numa_nodes();
  for (const bool has_driver : {false, true}) {
    if (has_driver) put_gpu("0", "1");
    const std::vector<std::filesystem::path> paths(
        std::filesystem::recursive_directory_iterator(root), {});
    for (const std::filesystem::path& path : paths) {
      if (!is_regular_file(path)) continue;
      rename(path, root + "/kept");
      std::ofstream(path) << std::string("\0:\n\n\n-,\xff MemTotal:", 18);
      EXPECT_FALSE(read().empty()) << path;
      remove(path);
      ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
      EXPECT_FALSE(read().empty()) << path;
      rename(root + "/kept", path);
    }
  }
}

}  // namespace
}  // namespace furrow::testing
