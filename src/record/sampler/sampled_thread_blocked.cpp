// The part of SampledThread that accounts for blocked time.
#include "record/sampler/sampled_thread.h"

namespace furrow::sampler {

using trace::ThreadState;

// Exact while the thread is blocked, since the scheduler's counts then are.
int64_t SampledThread::blocked_debt_ns(uint64_t now_ns) const {
  return to_signed(now_ns - counts_.cpu_ns - counts_.ready_ns) - blocked_paid_ns_;
}

void SampledThread::pay_blocked(uint64_t time_ns, int64_t weight_ns) {
  if (weight_ns <= 0) return;
  blocked_paid_ns_ += weight_ns;
  add(time_ns, at_least_0(weight_ns), *blocked_, blocked_stack_.number_in(shared_.batch));
}

// Looks at it had become rare, so much of the time since the last was still that wait.
void SampledThread::end_long_block(uint64_t now_ns, bool is_blocked_again) {
  if (!blocked_ || now_ns - looked_ns_ < 3 * shared_.look_ns / 2) return;
  const int64_t weight_ns = blocked_debt_ns(now_ns) / (is_blocked_again ? 2 : 1);
  pay_blocked(std::min(now_ns, looked_ns_ + at_least_0(weight_ns)), weight_ns);
}

// The wait that is seen stands for the brief ones since the last, too. Each is seen with a chance
// in proportion to its length, so that is fair to all.
void SampledThread::account_for_block(uint64_t now_ns, const BlockedAt& where) {
  ThreadState state = ThreadState::kOther;
  taken_.frames.clear();
  taken_.awaits_lock = false;
  if (is_fragile(where.call)) image_->makes_fragile_calls = true;
  if (where.sp != 0) {
    state = state_in_call(image_->read_through(), where.call, image_->memory());
    image_->take_stack(
        tid_, now_ns,
        {unwind::Registers::of_blocked(where.pc, where.sp, where.call.args), {}, true}, true,
        taken_);
    // If it has moved meanwhile the stack may be torn, unless it is one that was seen before.
    BlockedAt again;
    if (!blocked_stack_.is(taken_.frames) &&
        (files_.look(again) != Sight::kBlocked || again != where))
      return;
  }
  if (where.call.number < 0) {
    const ProcessStatus status = files_.status();
    if (status.is_stopped() || status.is_held_by_debugger()) state = ThreadState::kStopped;
  }
  latest_stack_ = &blocked_stack_;
  blocked_stack_.take(taken_.frames);
  blocked_ = taken_.awaits_lock ? ThreadState::kLock : state;
  blocked_since_ns_ = now_ns;
  // More than brief waits explain is time that a hypervisor took during a long computation.
  constexpr uint64_t kBriefWaitNs = 200'000;
  const uint64_t turns = counts_.turns - std::exchange(turns_when_blocked_, counts_.turns);
  const int64_t most_ns =
      to_signed(now_ns - looked_ns_ + 5 * shared_.look_ns + turns * kBriefWaitNs);
  blocked_paid_ns_ += std::max<int64_t>(blocked_debt_ns(now_ns) - most_ns, 0);
  pay_blocked(now_ns, blocked_debt_ns(now_ns));
}

}  // namespace furrow::sampler
