#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "analysis/diagnose/account/plan.h"
#include "analysis/diagnose/ranks/endpoint.h"
#include "analysis/diagnose/ranks/job_account.h"
#include "analysis/reading.h"

namespace furrow::analysis {

// Collects, in one share of a rank, the endpoints of the collectives that run as kernels. See
// common/model/process_groups.h. One that is launched in a share and runs in the next is left out.
class KernelCollectives : public trace::NullConsumer {
 public:
  static bool wants(const trace::Thread& thread);

  KernelCollectives(Plan& plan, const trace::Share& share, size_t bins);

  void begin(const trace::Thread& thread, trace::Range& range, const trace::Range* /*parent*/) {
    if (range.label->role() == Role::kLaunch) note_launch(thread, range.correlation());
  }
  void end(const trace::Thread& thread, const trace::Range& range, trace::Ending ending,
           size_t depth);
  void mark(const trace::Thread& thread, const trace::Event& event);

  // Call the first before the second.
  JobAccount& close();
  BinWriter take_endpoints() { return std::move(endpoints_); }

 private:
  struct Join {
    uint64_t communicator;
    uint64_t sequence;
    uint64_t size;
    bool is_open;  // it needs all ranks, and has no kernel yet
    size_t launches = 0;
  };

  struct Kernel {
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t correlation;
    const RangeName* name;
  };

  void note_launch(const trace::Thread& thread, uint64_t correlation);

  Plan& plan_;
  const trace::Process& process_;
  bool has_peers_ = false;  // in what is read
  std::vector<Join> joins_;
  std::map<size_t, size_t> latest_joins_;          // by thread
  std::unordered_map<uint64_t, size_t> launched_;  // joins, by correlation
  std::vector<Kernel> kernels_;
  JobAccount account_;
  BinWriter endpoints_;
};

}  // namespace furrow::analysis
