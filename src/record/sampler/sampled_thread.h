// Accounts for one thread's time. The scheduler's counts say exactly how much of it was on a CPU,
// ready and blocked, and stacks say where. A debt is time that has passed, and for which no sample
// stands yet; a sample pays it.
#pragma once

#include "record/sampler/image.h"
#include "record/sampler/kept_stack.h"
#include "record/sampler/perf_event.h"
#include "record/sampler/proc.h"

namespace furrow::sampler {

class SampledThread final : PerfEvent::Reader {
 public:
  // It was born in the last `unseen_ns`, or with 0 is older than the recording. All threads of the
  // process share `image`, and any of them may replace it.
  SampledThread(Shared& shared, std::unique_ptr<Image>& image, pid_t tid, uint64_t now_ns,
                uint64_t unseen_ns);
  SampledThread(const SampledThread&) = delete;
  SampledThread& operator=(const SampledThread&) = delete;
  ~SampledThread() override = default;

  // Returns false once the thread has ended.
  bool look(uint64_t now_ns, bool is_forced);
  // When its event's descriptor is readable.
  void drain(bool has_hung_up);
  // While ptrace holds it.
  void take_stopped(const unwind::Registers& registers, bool was_in_kernel);
  [[nodiscard]] bool is_idle(uint64_t now_ns) const { return next_look_ns_ > now_ns; }
  void add_children_to(std::vector<pid_t>& pids) { files_.add_children_to(pids); }
  // Before it is gone.
  void forget(const unwind::Module& module);

 private:
  using Sight = ThreadFiles::Sight;
  static constexpr uint64_t kMs = 1'000'000;

  static int64_t to_signed(uint64_t ns) { return static_cast<int64_t>(ns); }
  static uint64_t at_least_0(int64_t ns) { return static_cast<uint64_t>(std::max<int64_t>(ns, 0)); }

  void sample(uint64_t time_ns, const unwind::Snapshot* snapshot, bool is_in_kernel) override;
  void mapped(const unwind::Region& region) override { image_->map(region); }
  void executed(uint64_t time_ns, std::string_view name) override;
  void lost(uint64_t records) override;

  void refresh(uint64_t now_ns);
  Sight look_from_afar(uint64_t now_ns);
  void end(uint64_t now_ns);
  void account_for_cpu(uint64_t now_ns, bool is_running);
  void open_event(uint64_t now_ns, bool is_running);
  void ask_to_stop(uint64_t now_ns);
  void take_unstopped(uint64_t now_ns);
  void account_for_block(uint64_t now_ns, const BlockedAt& where);
  void end_long_block(uint64_t now_ns, bool is_blocked_again);
  [[nodiscard]] int64_t blocked_debt_ns(uint64_t now_ns) const;
  void pay_blocked(uint64_t time_ns, int64_t weight_ns);

  void take_running(uint64_t time_ns, uint64_t weight_ns, const unwind::Snapshot* snapshot,
                    bool is_in_kernel);
  void add(uint64_t time_ns, uint64_t weight_ns, trace::ThreadState state, uint32_t stack);

  Shared& shared_;
  std::unique_ptr<Image>& image_;
  pid_t tid_;
  ThreadFiles files_;
  uint64_t found_ns_;

  collector::SampleBatch::Thread description_;
  ProcessStatus status_;
  uint64_t next_refresh_ns_ = 0;
  uint32_t image_number_ = 0;  // in which the description was numbered
  uint64_t listed_batch_ = 0;
  size_t listed_at_ = 0;  // these two are indices in that batch
  size_t last_sample_ = 0;

  SchedulerCounts counts_;
  uint64_t looked_ns_;
  uint64_t next_look_ns_ = 0;
  int64_t cpu_debt_ns_ = 0;
  uint64_t cpu_paid_ns_ = 0;
  uint64_t stands_for_ns_ = 0;  // at least
  uint64_t ready_paid_ns_ = 0;
  int64_t blocked_paid_ns_ = 0;
  std::optional<trace::ThreadState> blocked_;  // at the last look
  uint64_t blocked_since_ns_ = 0;
  uint64_t turns_when_blocked_ = 0;
  uint64_t forbidden_since_ns_ = 0;

  PerfEvent::Wish wish_;
  std::unique_ptr<PerfEvent> event_;
  uint64_t sampled_ns_ = 0;
  uint64_t first_weight_ns_ = 0;  // of the next sample, if that is the one at the start
  uint64_t next_attempt_ns_ = 0;
  bool has_unchecked_stack_ = false;

  TakenStack taken_;
  KeptStack running_stack_;
  KeptStack blocked_stack_;
  KeptStack* latest_stack_ = &running_stack_;
};

}  // namespace furrow::sampler
