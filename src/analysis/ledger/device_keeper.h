#pragma once

#include <map>
#include <vector>

#include "analysis/ledger/ledger.h"

namespace furrow::analysis {

// Books each instant of each device in one share: to kernels, to copies that no kernel hides, or to
// a gap. It is given device tracks only.
class DeviceKeeper {
 public:
  DeviceKeeper(Places& places, const trace::Share& share, bool counts_gaps);

  void reach(uint64_t ns);
  void next_chunk(const trace::Thread& thread);
  void begin(const trace::Thread& thread, trace::Range& range, const trace::Range* parent);
  void end(const trace::Thread& thread, const trace::Range& range, trace::Ending ending,
           size_t depth);
  void suspend(const trace::Thread& /*thread*/, const trace::Range& /*range*/) {}
  // Only where every lane of a queue is busy anyway.
  void span(const trace::Thread& /*thread*/, const trace::Event& /*event*/,
            trace::Ending /*ending*/) {}
  void mark(const trace::Thread& /*thread*/, const trace::Event& /*event*/) {}
  void counter(const trace::Thread& /*thread*/, const trace::Event& /*event*/) {}

  Ledger& close();

 private:
  // The work of one name, on one device.
  struct Known {
    WorkAccount* account;
    bool is_kernel;
    size_t thread_at;  // among its arguments
  };

  struct Edge {
    uint64_t ns;
    bool is_start;
    uint32_t launcher;
    const Known* work;
    const trace::Thread* track;
  };

  struct Device {
    DeviceAccount* account = nullptr;
    trace::Window life{trace::Window::kForever, 0};  // in the whole trace
    std::map<PlacePair, Known> known;
    std::vector<Edge> edges;
    size_t sorted = 0;
    uint64_t now_ns = 0;
    uint64_t kernels = 0;
    uint64_t copies = 0;
    Edge last{};
    Edge last_copy{};  // to start
  };

  Known& meet(const trace::Label& label);
  void pass_time(Device& device, uint64_t ns, const Edge* next);

  Places& places_;
  trace::Window window_;
  bool counts_gaps_;
  Ledger ledger_;
  std::map<int32_t, Device> devices_;
  Device* current_ = nullptr;
  std::vector<Edge> merged_;
};

// Finds what the launching threads were in during the longest gaps. Call after the last merge, and
// again once ledgers are pooled: it then keeps what one process would have found.
void explain_gaps(const trace::Trace& trace, Places& places, Ledger& ledger);

}  // namespace furrow::analysis
