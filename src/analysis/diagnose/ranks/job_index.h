// Which ranks a trace has, and which of them ran together.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "trace/read/trace.h"

namespace furrow::analysis {

// It lists the processes that have a rank and events, and that the filter keeps. A script can start
// several jobs in turn, and each has a rank 0.
class JobIndex {
 public:
  struct Job {
    uint32_t size = 0;                                      // with the ranks that are not listed
    std::map<uint32_t, const trace::Thread*> main_threads;  // by rank
    std::vector<bool> is_listed;                            // by rank too, and quicker to look up

    [[nodiscard]] bool has(uint64_t rank) const {
      return rank < is_listed.size() && is_listed[rank];
    }
  };

  explicit JobIndex(const trace::Trace& trace);

  [[nodiscard]] const std::vector<Job>& jobs() const { return jobs_; }
  [[nodiscard]] uint64_t events() const { return events_; }

  // Or the busiest, if the main one has no events. Null if the process is not listed.
  [[nodiscard]] const trace::Thread* main_thread_of(const trace::Process& process) const {
    return main_threads_[process.index];
  }
  [[nodiscard]] size_t job_of(const trace::Process& process) const {
    return job_numbers_[process.index];
  }

 private:
  void add_concurrent(const std::vector<const trace::Process*>& together);

  std::vector<Job> jobs_;
  std::vector<const trace::Thread*> main_threads_;  // by process
  std::vector<size_t> job_numbers_;                 // the same
  uint64_t events_ = 0;
};

}  // namespace furrow::analysis
