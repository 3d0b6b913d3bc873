// Samples as intervals that do not overlap, to be drawn in a row under their thread.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "trace/read/samples.h"

namespace furrow::output {

struct StateInterval {
  uint64_t start_ns = 0;
  uint64_t end_ns = 0;
  trace::ThreadState state{};
  uint32_t stack = 0;  // in the caller's own numbering

  bool operator==(const StateInterval&) const = default;
};

// A sample may stand for time that lay between earlier ones. So each keeps its length, and ends as
// late as its instant and its successor allow. Neighbours with one state and stack are joined.
class StateStrips {
 public:
  // It is given each thread's intervals in order.
  using Take = std::function<void(const trace::Thread&, const StateInterval&)>;

  explicit StateStrips(Take take) : take_(std::move(take)) {}

  // A process's samples must follow one another.
  void add(const trace::Sample& sample, uint32_t stack);
  // After the last.
  void flush();

 private:
  struct Strip {
    const trace::Thread* thread = nullptr;
    std::vector<StateInterval> movable;
    StateInterval open;  // the next to be taken, which may still grow
  };

  void settle(Strip& strip, size_t count);
  void give_open(const Strip& strip);

  Take take_;
  const trace::Process* process_ = nullptr;
  std::map<size_t, Strip> strips_;  // by Thread::index
};

}  // namespace furrow::output
