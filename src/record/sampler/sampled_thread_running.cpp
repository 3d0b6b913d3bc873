// The part of SampledThread that accounts for time on the CPU.
#include <fmt/core.h>
#include <sys/epoll.h>

#include "base/error.h"
#include "record/sampler/sampled_thread.h"

namespace furrow::sampler {

using trace::ThreadState;

void SampledThread::account_for_cpu(uint64_t now_ns, bool is_running) {
  const int64_t period_ns = to_signed(shared_.period_ns);
  // Whether the program has paused is known only as of now.
  wish_.wakes_at_each |= shared_.control.switch_offsets.are_known != 0;
  const bool wants_sample = is_running ? cpu_debt_ns_ > 0 : cpu_debt_ns_ >= period_ns / 4;
  if (shared_.way == trace::SamplingWay::kPtrace && !image_->makes_fragile_calls) {
    if (is_running && cpu_debt_ns_ >= period_ns / 2) ask_to_stop(now_ns);
  } else if (shared_.way != trace::SamplingWay::kPerfEvents) {
    if (is_running && cpu_debt_ns_ >= period_ns / 2) take_unstopped(now_ns);
  } else if (!event_) {
    if (wants_sample && now_ns >= next_attempt_ns_) open_event(now_ns, is_running);
  } else if (wish_ != event_->wish()) {
    open_event(now_ns, false);
  } else {
    first_weight_ns_ = 0;
    // The ring is locked memory, which a busy thread may need.
    if (now_ns - sampled_ns_ > 2000 * kMs && !is_running) event_.reset();
  }

  // An unprivileged timer drops the samples that fall in the kernel. With none, nothing is known.
  const int64_t slack_ns = event_ ? 2 * period_ns : 20 * to_signed(shared_.look_ns);
  if (const int64_t unseen_ns = cpu_debt_ns_ - to_signed(first_weight_ns_); unseen_ns > slack_ns) {
    const uint64_t weight_ns = at_least_0(unseen_ns - period_ns);
    const bool is_kernel = event_ && !PerfEvent::sees_kernel();
    add(now_ns, weight_ns, ThreadState::kRunning,
        is_kernel ? shared_.batch.stack_of(0, RawFrame::kernel()) : 0);
    cpu_debt_ns_ -= to_signed(weight_ns);
  }
}

void SampledThread::open_event(uint64_t now_ns, bool is_running) {
  event_.reset();
  wish_.wakes_at_each |= image_->has_interpreter();
  event_ = PerfEvent::open(tid_, wish_, is_running);
  if (!event_) {
    const std::string cause = errno == ENOMEM ? "locked memory ran out; raise ulimit -l" : reason();
    if (errno == ESRCH || !files_.status().is_alive()) return;
    if (next_attempt_ns_ != 0)
      shared_.remark(Notice::kNotSampled, fmt::format("all of {}: {}", image_->name(), cause));
    next_attempt_ns_ = now_ns + 100 * kMs;
    return;
  }
  epoll_event wanted{EPOLLIN, {.u64 = key_of(image_->pid(), tid_)}};
  epoll_ctl(shared_.poller.fd(), EPOLL_CTL_ADD, event_->fd(), &wanted);
  sampled_ns_ = now_ns;
  // One stack must not stand for much. The rest of the time so far has none.
  first_weight_ns_ = is_running ? std::min(at_least_0(cpu_debt_ns_), shared_.look_ns) : 0;
  if (const int64_t rest_ns = cpu_debt_ns_ - to_signed(shared_.look_ns); rest_ns > 0) {
    add(now_ns, at_least_0(rest_ns), ThreadState::kRunning, 0);
    cpu_debt_ns_ -= rest_ns;
  }
  refresh(now_ns);  // in case of an exec just before
  image_->doubt_maps();
}

void SampledThread::ask_to_stop(uint64_t now_ns) {
  const int error = shared_.stopper ? shared_.stopper->ask(image_->pid(), tid_) : EPERM;
  if (error != EAGAIN && error != EPERM) return;
  add(now_ns, at_least_0(std::exchange(cpu_debt_ns_, 0)), ThreadState::kRunning, 0);
}

void SampledThread::take_unstopped(uint64_t now_ns) {
  image_->take_python_stack(tid_, now_ns, taken_.frames);
  latest_stack_ = &running_stack_;
  running_stack_.take(taken_.frames);
  add(now_ns, at_least_0(std::exchange(cpu_debt_ns_, 0)), ThreadState::kRunning,
      running_stack_.number_in(shared_.batch));
  // A brief command has no profile to miss.
  if (cpu_paid_ns_ <= 100 * kMs) return;
  const std::string why =
      shared_.stopper ? "; " + image_->name() + " makes calls that a stop could cut short" : "";
  shared_.remark(Notice::kNotSampled,
                 "the native stacks of running threads: " + shared_.why_no_stacks + why);
}

void SampledThread::drain(bool has_hung_up) {
  if (!event_) return;
  event_->drain(*this);
  if (has_hung_up) event_.reset();
}

void SampledThread::sample(uint64_t time_ns, const unwind::Snapshot* snapshot, bool is_in_kernel) {
  sampled_ns_ = time_ns;
  next_look_ns_ = 0;
  const uint64_t weight_ns = std::exchange(first_weight_ns_, 0);
  take_running(time_ns, weight_ns != 0 ? weight_ns : shared_.period_ns, snapshot, is_in_kernel);
  has_unchecked_stack_ = snapshot != nullptr;
}

void SampledThread::take_stopped(const unwind::Registers& registers, bool was_in_kernel) {
  const unwind::Snapshot snapshot{.registers = registers, .is_still = true};
  take_running(ring::monotonic_ns(), at_least_0(cpu_debt_ns_), &snapshot, was_in_kernel);
}

void SampledThread::take_running(uint64_t time_ns, uint64_t weight_ns,
                                 const unwind::Snapshot* snapshot, bool is_in_kernel) {
  cpu_debt_ns_ -= to_signed(weight_ns);
  if (snapshot != nullptr) {
    image_->take_stack(tid_, time_ns, *snapshot, false, taken_);
    wish_.wakes_at_each |= taken_.has_python;
    if (!wish_.copies_much && taken_.outer_frames.have_changed()) {
      wish_.copies_much = true;
      taken_.outer_frames = {};
    }
    wish_.wakes_at_each |= taken_.outer_frames.change_often();
  } else {
    taken_.frames = {RawFrame::cut()};
  }
  latest_stack_ = &running_stack_;
  running_stack_.take(taken_.frames);
  uint32_t stack = running_stack_.number_in(shared_.batch);
  if (is_in_kernel) stack = shared_.batch.stack_of(stack, RawFrame::kernel());
  add(time_ns, weight_ns, ThreadState::kRunning, stack);
}

void SampledThread::executed(uint64_t time_ns, std::string_view name) {
  image_ = std::make_unique<Image>(shared_, image_->pid(), time_ns, name);
  image_->follow_records();
  has_unchecked_stack_ = false;
  status_.image = 0;
  description_.name = name;
}

void SampledThread::lost(uint64_t records) {
  shared_.lost_samples += records;
  image_->doubt_maps();
  const uint64_t weight_ns = std::min(records * shared_.period_ns, at_least_0(cpu_debt_ns_));
  cpu_debt_ns_ -= to_signed(weight_ns);
  add(ring::monotonic_ns(), weight_ns, ThreadState::kRunning, 0);
}

}  // namespace furrow::sampler
