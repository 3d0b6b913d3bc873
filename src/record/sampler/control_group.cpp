#include "record/sampler/control_group.h"

#include <fmt/core.h>

#include <sstream>

#include "common/discovery/system_files.h"

namespace furrow::sampler {

// A line is "NUMBER:CONTROLLERS:PATH". Version 2 names no controllers.
CpuQuota::CpuQuota(std::string_view membership, const std::string& mount) {
  std::istringstream lines{std::string(membership)};
  for (std::string number, controllers, path; std::getline(lines, number, ':') &&
                                              std::getline(lines, controllers, ':') &&
                                              std::getline(lines, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos)
      continue;
    const std::string root = controllers.empty() ? mount : mount + "/cpu";
    for (; path.starts_with('/'); path.resize(path.rfind('/'))) consider(root + path);
    consider(root);
  }
  throttled_before_ns_ = throttled_ns();
}

void CpuQuota::consider(const std::string& folder) {
  std::istringstream limit(system_files::text_of(folder + "/cpu.max") +
                           system_files::text_of(folder + "/cpu.cfs_quota_us") + " " +
                           system_files::text_of(folder + "/cpu.cfs_period_us"));
  int64_t quota = 0;  // "max" or -1 for none
  int64_t period = 0;
  if (!(limit >> quota >> period) || quota <= 0 || period <= 0) return;
  const auto millicpus = static_cast<uint64_t>(quota * 1000 / period);
  if (millicpus_ != 0 && millicpus >= millicpus_) return;
  millicpus_ = millicpus;
  statistics_ = folder + "/cpu.stat";
}

uint64_t CpuQuota::throttled_ns() const {
  if (millicpus_ == 0) return 0;
  std::istringstream lines(system_files::text_of(statistics_));
  std::string key;
  for (uint64_t value = 0; lines >> key >> value;) {
    if (key == "throttled_usec") return value * 1000 - throttled_before_ns_;
    if (key == "throttled_time") return value - throttled_before_ns_;
  }
  return 0;
}

const CpuQuota& CpuQuotas::of(pid_t pid) {
  const std::string membership = system_files::text_of(fmt::format("/proc/{}/cgroup", pid));
  return by_membership_.try_emplace(membership, membership).first->second;
}

}  // namespace furrow::sampler
