#pragma once

#include <sys/types.h>

#include <map>
#include <string>

namespace furrow::sampler {

// The tightest limit on CPU time among a process's control group and those above it.
class CpuQuota {
 public:
  // `membership` is the text of /proc/PID/cgroup.
  explicit CpuQuota(std::string_view membership, const std::string& mount = "/sys/fs/cgroup");

  // 0 if there is none.
  [[nodiscard]] uint64_t millicpus() const { return millicpus_; }
  // Since this was made.
  [[nodiscard]] uint64_t throttled_ns() const;

 private:
  void consider(const std::string& folder);

  uint64_t millicpus_ = 0;
  std::string statistics_;  // the path of cpu.stat
  uint64_t throttled_before_ns_ = 0;
};

class CpuQuotas {
 public:
  const CpuQuota& of(pid_t pid);

 private:
  std::map<std::string, CpuQuota> by_membership_;
};

}  // namespace furrow::sampler
