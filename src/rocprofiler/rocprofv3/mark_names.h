// Under --kernel-rename, a ROCTx mark names the kernels that its thread launches after it, until
// the next mark or the end of the range around it. A range that begins later takes over.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "trace/format/label.h"
#include "trace/read/null_consumer.h"
#include "trace/read/trace.h"

namespace furrow::rocprofv3 {

// A consumer. A kernel's launch is found by its call, whose id rises in each thread.
class MarkNames : public trace::NullConsumer {
 public:
  // Empty if no mark names what that call launched.
  [[nodiscard]] std::string_view of(const trace::Process& process, uint64_t tid,
                                    uint64_t call) const;

  void next_chunk(const trace::Thread& thread) {
    current_ = &threads_[{thread.process->index, thread.tid}];
  }
  void begin(const trace::Thread& thread, trace::Range& range, const trace::Range* parent);
  void end(const trace::Thread& thread, const trace::Range& range, trace::Ending ending,
           size_t depth);
  void mark(const trace::Thread& thread, const trace::Event& mark);

 private:
  struct Calls {
    uint64_t first;
    uint64_t last;
    std::string_view name;
  };

  struct OfThread {
    std::vector<std::string> latest{""};  // the mark in each open range, and outside them all
    std::vector<Calls> named;
    bool is_in_run = false;  // the latest call was named too
  };

  std::map<std::pair<size_t, uint64_t>, OfThread> threads_;
  OfThread* current_ = nullptr;
  std::set<std::string> names_;
};

}  // namespace furrow::rocprofv3
