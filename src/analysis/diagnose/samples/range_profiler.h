#pragma once

#include "analysis/diagnose/account/accounts.h"
#include "analysis/diagnose/account/plan.h"
#include "analysis/diagnose/samples/share_samples.h"
#include "analysis/reading.h"

namespace furrow::analysis {

// Places the samples of one share in the ranges that were open at their instants, which fills in
// ThreadAccount::profiles. That is also what gives a call its site.
class RangeProfiler : public trace::NullConsumer {
 public:
  RangeProfiler(Plan& plan, const trace::Share& share)
      : plan_(plan), share_(share), samples_(plan.trace, plan.sites, share) {}

  void next_chunk(const trace::Thread& thread);

  void begin(const trace::Thread& /*thread*/, trace::Range& range, const trace::Range* parent) {
    if (parent != nullptr) return;
    const trace::Window gap{current_->idle_since_ns, range.start_ns};
    if (current_->instants->has_any_in(gap)) [[unlikely]] {
      add_gap(gap, name_of(*range.label));
    }
  }
  void end(const trace::Thread& /*thread*/, const trace::Range& range, trace::Ending ending,
           size_t /*depth*/) {
    if (current_->instants->has_any_in({range.start_ns, ending.ns})) [[unlikely]] {
      add_range(*range.label, {range.start_ns, ending.ns});
    }
    current_->idle_since_ns = ending.ns;
  }
  void suspend(const trace::Thread& thread, const trace::Range& range) {
    end(thread, range, {share_.window.to_ns}, 0);
  }

  Accounts& close();

 private:
  struct ThreadState {
    Instants* instants = nullptr;
    ThreadAccount* account = nullptr;
    uint64_t idle_since_ns = 0;  // the latest end of a range
  };

  const RangeName* name_of(const trace::Label& label);
  void add_gap(trace::Window gap, const RangeName* next);
  void add_outside_mpi(const Instants::Instant& instant);
  void add_range(const trace::Label& label, trace::Window time);

  Plan& plan_;
  const trace::Share& share_;
  ShareSamples samples_;
  Accounts accounts_;
  std::map<const trace::Thread*, ThreadState> threads_;
  ThreadState* current_ = nullptr;
};

}  // namespace furrow::analysis
