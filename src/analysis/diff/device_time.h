// One run's device time by operator and kind, and the steps that its profiler has marked.
//
// The host runs ahead of its devices, so work belongs to the steps if it was launched in them,
// whenever it ran.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "trace/read/pass.h"

namespace furrow::analysis::diff {

struct Work {
  void add(const Work& more) {
    count += more.count;
    ns += more.ns;
  }

  uint64_t count = 0;
  uint64_t ns = 0;
};

struct DeviceTime {
  struct Key {
    std::string called;  // the operator that the program called; empty if there is none
    std::string_view kind;

    auto operator<=>(const Key&) const = default;
  };

  struct Sums {
    Work all;
    Work of_steps;
  };

  std::map<Key, Sums> work;
  std::string device;  // the first one's name
};

struct MarkedSteps {
  std::string name;
  uint64_t count = 0;  // in all processes
  // The rest are of the slowest process.
  std::vector<double> lengths_ns;  // on the host
  double mean_ns = 0;              // on the host or on its devices, whichever took longer
};

struct Run;

class DeviceTimeReader {
 public:
  explicit DeviceTimeReader(trace::Trace& trace);
  ~DeviceTimeReader();

  // To run beside another pass. None if the trace can have neither work nor such steps.
  std::vector<trace::Pass> passes();
  // Afterwards. It reads the trace again if some work was launched outside the steps.
  void finish(Run& run);

 private:
  struct Bounds;
  struct Found;
  struct OfProcess;
  class Consumer;

  trace::Pass pass();

  trace::Trace& trace_;
  std::vector<OfProcess> processes_;
};

}  // namespace furrow::analysis::diff
