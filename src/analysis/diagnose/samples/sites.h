// Where in the program each sampled stack is.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "analysis/diagnose/samples/profile.h"
#include "trace/format/task.h"
#include "trace/read/call_stacks.h"
#include "trace/read/samples.h"

namespace furrow::analysis {

// Each frame is a name whose place has a function, as Function::at names it.
struct Site {
  const RangeName* program = nullptr;  // the innermost frame of the program's own
  const RangeName* worker = nullptr;   // the same, or if that has no line, its Python caller
  const RangeName* waiter = nullptr;   // `worker`, or if that has no name, its nearest named caller
  const RangeName* innermost = nullptr;  // of any layer
  std::string call;                      // the named function that `program` has called, if any
  bool is_in_runtime = false;            // which the program has called, or on a runtime's thread
  bool has_code = false;
  bool is_cut = false;

  // The innermost Python frame of the program's: the one that a compilation is for, or one inside
  // a dataset. A dataset with none has its innermost Python frame.
  const RangeName* python = nullptr;
  bool is_in_native_call = false;  // which `python` is known to have led to
  uint8_t tasks = 0;               // a bit for each

  [[nodiscard]] bool is_in(trace::Task task) const {
    return (tasks >> static_cast<int>(task) & 1) != 0;
  }
};

// Of one stream, whose stacks are read when the first is asked for. All cores may use it at once.
class Sites {
 public:
  Sites(const trace::Stream& stream, RangeNames& names) : stream_(stream), names_(names) {}

  const Site& of(trace::CallStackId stack);
  // A runtime that reports its waits as events also has locks, pipes and sockets of its own to
  // carry them out. Time there is waiting for peers, which those events account for. A thread that
  // is kept off its CPU has no site, since no function is to blame. To be blocked in a data
  // loader is as to wait for a child, since only the loop that asks for batches can lose by it.
  Profile::Key key_of(const trace::Sample& sample);

  [[nodiscard]] const trace::Stream& stream() const { return stream_; }

 private:
  const RangeName* name_of(const trace::Place& place);
  void add_python(trace::CallStackId stack, Site& site);

  const trace::Stream& stream_;
  RangeNames& names_;
  std::mutex mutex_;
  std::optional<trace::CallStacks> stacks_;
  std::unordered_map<trace::CallStackId, Site> sites_;
};

// Keeps those of the streams that were last asked for.
class RecentSites {
 public:
  RecentSites(const trace::Trace& trace, RangeNames& names) : trace_(trace), names_(names) {}

  std::shared_ptr<Sites> of(const trace::Process& process);

 private:
  const trace::Trace& trace_;
  RangeNames& names_;
  std::mutex mutex_;
  std::deque<std::shared_ptr<Sites>> recent_;
};

}  // namespace furrow::analysis
