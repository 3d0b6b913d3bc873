// Viewers know processes and threads by their ids alone, but two nodes may give out the same ones.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "trace/read/trace.h"

namespace furrow::output {

// An id stays as it is in the first stream that has it. Elsewhere it becomes one that no kernel
// gives.
class ViewerIds {
 public:
  explicit ViewerIds(const trace::Trace& trace);

  [[nodiscard]] uint32_t pid(const trace::Process& process) const { return pids_[process.index]; }
  [[nodiscard]] uint32_t tid(const trace::Thread& thread) const { return tids_[thread.index]; }

 private:
  std::vector<uint32_t> pids_;
  std::vector<uint32_t> tids_;
};

// Its name, after its rank if it has one.
std::string title_of(const trace::Process& process);

}  // namespace furrow::output
