#include "record/sampler/control_group.h"

#include <gtest/gtest.h>

#include <fstream>

#include "support/scratch_trace.h"

namespace furrow::sampler {
namespace {

class ControlGroups : public ::testing::Test {
 protected:
  void put(const std::string& name, const std::string& text) const {
    create_directories((mount / name).parent_path());
    std::ofstream(mount / name) << text;
  }

  testing::ScratchTrace scratch;
  std::filesystem::path mount = scratch.folder / "cgroup";
};

TEST_F(ControlGroups, TheTightestQuotaAboveHolds) {
  put("job/step/cpu.max", "max 100000\n");
  put("job/cpu.max", "150000 100000\n");
  put("job/cpu.stat", "nr_throttled 3\nthrottled_usec 20\n");
  put("cpu.max", "400000 100000\n");
  const CpuQuota quota("0::/job/step\n", mount);
  put("job/cpu.stat", "nr_throttled 4\nthrottled_usec 50\n");
  EXPECT_EQ(quota.millicpus(), 1500);
  EXPECT_EQ(quota.throttled_ns(), 30'000);
}

TEST_F(ControlGroups, Version1) {
  put("cpu/job/cpu.cfs_quota_us", "50000\n");
  put("cpu/job/cpu.cfs_period_us", "100000\n");
  put("cpu/cpu.cfs_quota_us", "-1\n");
  put("cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(CpuQuota("3:cpuset:/job\n2:cpu,cpuacct:/job\n", mount).millicpus(), 500);
  EXPECT_EQ(CpuQuota("3:cpuset:/job\n2:cpu,cpuacct:/\n", mount).millicpus(), 0);
}

}  // namespace
}  // namespace furrow::sampler
