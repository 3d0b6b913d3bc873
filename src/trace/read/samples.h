// The samples of the threads in Trace::sampled_threads. `replay` and passes never see them.
#pragma once

#include <functional>

#include "trace/format/sample.h"
#include "trace/read/trace.h"

namespace furrow::trace {

// A thread was seen in this state and stack at `time_ns`, and that stands for the `weight_ns`
// before. A thread's weights add up to its time, but its samples need not tile: one of a wait may
// also stand for brief waits that lay between earlier samples.
struct Sample {
  [[nodiscard]] uint64_t start_ns() const { return time_ns - weight_ns; }

  const Thread* thread;
  uint64_t time_ns;
  uint64_t weight_ns;
  ThreadState state;
  CallStackId stack;  // of the process's stream
};

// Gives those that the trace's filter of time and threads keeps, each thread's in order of time.
// A sample on the CPU counts where its instant lies, and any other is cut to the window. Names
// choose nothing here. It may be called on several threads at once.
void read_samples(const Trace& trace, const Process& sampled,
                  const std::function<void(const Sample&)>& take);
// The same, with another filter than the trace's.
void read_samples(const Trace& trace, const Process& sampled, const Filter& filter,
                  const std::function<void(const Sample&)>& take);

// The filter that keeps all threads in a window.
inline Filter during(Window window) {
  Filter filter;
  filter.window = window;
  return filter;
}

}  // namespace furrow::trace
