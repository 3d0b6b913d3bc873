// Viewers know processes and threads by their ids alone, but two nodes may give out the same ones.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "trace/read/trace.h"

namespace furrow::output {

// An id stays as it is in the first stream that has it. Elsewhere it becomes one that no kernel
// gives.
class ViewerIds {
 public:
  explicit ViewerIds(const trace::Trace& trace);

  [[nodiscard]] uint32_t pid(const trace::Process& process) const {
    return ids_.at({process.stream, process.pid});
  }
  [[nodiscard]] uint32_t tid(const trace::Thread& thread) const {
    return thread.is_device() ? thread.tid : ids_.at({thread.process->stream, thread.tid});
  }

 private:
  // By stream and id. One table for both, so that a main thread's id stays that of its process.
  std::map<std::pair<size_t, uint32_t>, uint32_t> ids_;
};

// Its name, after its rank if it has one.
std::string title_of(const trace::Process& process);

}  // namespace furrow::output
