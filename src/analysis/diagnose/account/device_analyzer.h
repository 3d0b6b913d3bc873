#pragma once

#include <map>
#include <vector>

#include "analysis/diagnose/account/accounts.h"
#include "analysis/diagnose/account/plan.h"
#include "analysis/diagnose/samples/share_samples.h"
#include "analysis/reading.h"

namespace furrow::analysis {

// Attributes each instant of each device in one share: to kernels, to copies that no kernel hides,
// or to a gap. It is given only devices' queues. It ignores spans, since work is stored as one only
// while its queue is busy with other work.
class DeviceAnalyzer : public trace::NullConsumer {
 public:
  DeviceAnalyzer(Plan& plan, const trace::Share& share);

  void reach(uint64_t ns);
  void next_chunk(const trace::Thread& thread);
  void begin(const trace::Thread& thread, trace::Range& range, const trace::Range* parent);
  void end(const trace::Thread& thread, const trace::Range& range, trace::Ending ending,
           size_t depth);

  Accounts& close();

 private:
  // The work of one name, on one device.
  struct WorkSlot {
    WorkAccount* account;
    bool is_kernel;
    size_t thread_at;  // which argument has the launching thread
  };

  // The start or the end of a kernel or a copy.
  struct Edge {
    uint64_t ns;
    bool is_start;
    uint32_t launcher;
    const WorkSlot* work;
    const trace::Thread* track;
  };

  struct Device {
    DeviceAccount* account = nullptr;
    trace::Window life{trace::Window::kForever, 0};  // in the whole trace
    std::map<NamePair, WorkSlot> slots;
    std::vector<Edge> edges;
    size_t sorted = 0;
    uint64_t now_ns = 0;
    uint64_t kernels = 0;
    uint64_t copies = 0;
    Edge last{};  // the latest start
    Edge last_copy{};
  };

  WorkSlot& find_slot(const trace::Label& label);
  void pass_time(Device& device, uint64_t ns, const Edge* next);

  RangeNames& names_;
  trace::Window window_;
  bool counts_gaps_;
  ShareSamples samples_;
  Accounts accounts_;
  std::map<int32_t, Device> devices_;
  Device* current_ = nullptr;
  std::vector<Edge> merged_;
};

// Finds what the launching threads were in during the longest gaps. Call after the last merge, and
// again once all readers' accounts are merged: it then keeps what one process would have found.
void explain_gaps(const trace::Trace& trace, RangeNames& names, Accounts& accounts);

}  // namespace furrow::analysis
