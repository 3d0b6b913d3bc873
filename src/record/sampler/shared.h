#pragma once

#include <set>

#include "base/process_status.h"
#include "common/ring/session.h"
#include "record/python/interpreter.h"
#include "record/sampler/control_group.h"
#include "record/sampler/ptrace/stopper.h"
#include "record/sampler/raw_batch.h"

namespace furrow::sampler {

inline constexpr uint64_t kSecondNs = 1'000'000'000;

// Keeps a chore whose cost is not known beforehand to a hundredth of the time.
class Chore {
 public:
  [[nodiscard]] bool is_due(uint64_t now_ns) const { return now_ns >= due_ns_; }

  // It is put off by `longest_ns` at most.
  void run(uint64_t longest_ns, const auto& work) {
    const uint64_t began_ns = cpu_time_ns(CLOCK_THREAD_CPUTIME_ID);
    work();
    due_ns_ = ring::monotonic_ns() +
              std::min(100 * (cpu_time_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns), longest_ns);
  }

 private:
  uint64_t due_ns_ = 0;
};

// What all sampled processes and threads share.
struct Shared {
  // Each is said once.
  void remark(Notice notice, const std::string& detail) {
    constexpr size_t kMostRemarks = 16;
    if (remarks.size() < kMostRemarks && remarks.insert(detail).second)
      batch.remarks.push_back({notice, 1, detail});
  }

  const ring::Control& control;
  ring::Selection selection;  // a copy, out of the program's reach
  std::string preload_library;

  trace::SamplingWay way{};
  uint64_t period_ns = 0;
  uint64_t look_ns = 0;     // between looks at a thread, on average
  uint64_t stirred_ns = 0;  // when a thread last did more than compute or stay blocked
  File poller{};            // an epoll, whose keys are `key_of` threads
  std::optional<Stopper> stopper{};
  std::string why_no_stacks{};  // of running threads, where none is stopped

  unwind::Modules modules{};
  python::Places python_places{};
  CpuQuotas quotas{};

  RawBatch batch{};
  uint64_t lost_samples = 0;
  uint32_t processes = 0;  // numbered so far
  uint32_t threads = 0;
  std::set<std::string> remarks{};
};

constexpr uint64_t key_of(pid_t pid, pid_t tid) {
  return static_cast<uint64_t>(pid) << 32 | static_cast<uint32_t>(tid);
}

}  // namespace furrow::sampler
