#include "record/sampler/sampled_thread.h"

#include <fmt/core.h>
#include <sys/epoll.h>

#include "base/error.h"

namespace furrow::sampler {
namespace {

using trace::ThreadState;
using Sight = ThreadFiles::Sight;

constexpr uint64_t kMs = 1'000'000;

int64_t to_signed(uint64_t ns) { return static_cast<int64_t>(ns); }
uint64_t at_least_0(int64_t ns) { return static_cast<uint64_t>(std::max<int64_t>(ns, 0)); }

}  // namespace

SampledThread::SampledThread(Shared& shared, std::unique_ptr<Image>& image, pid_t tid,
                             uint64_t now_ns, uint64_t unseen_ns)
    : shared_(shared),
      image_(image),
      tid_(tid),
      files_(image->pid(), tid),
      found_ns_(now_ns),
      description_{.tid = static_cast<uint32_t>(tid)},
      counts_(files_.counts().value_or(SchedulerCounts())),
      looked_ns_(now_ns),
      ready_paid_ns_(counts_.ready_ns),
      wish_{shared.period_ns} {
  blocked_paid_ns_ = blocked_debt_ns(now_ns);
  refresh(now_ns);
  if (unseen_ns == 0) return;
  const uint64_t cpu_ns = std::min(counts_.cpu_ns, unseen_ns);
  cpu_debt_ns_ = to_signed(cpu_ns);
  if (status_.state != 'R') {
    blocked_paid_ns_ -= std::max<int64_t>(to_signed(unseen_ns - cpu_ns - counts_.ready_ns), 0);
    return;
  }
  // Threads that live only briefly are found only by chance. So one that is found stands for all
  // the time since the last search, if it ends before it has had that much of its own.
  // The counts lag, so after only a turn or two they do not tell whether it is running or ready.
  const double share = counts_.turns <= 2
                           ? static_cast<double>(counts_.turns != 0)
                           : static_cast<double>(counts_.cpu_ns) /
                                 static_cast<double>(counts_.cpu_ns + counts_.ready_ns + 1);
  stands_for_ns_ = static_cast<uint64_t>(share * static_cast<double>(unseen_ns));
}

// Names and CPUs are mostly set as a thread starts.
void SampledThread::refresh(uint64_t now_ns) {
  next_refresh_ns_ = now_ns + std::min(now_ns - found_ns_, 500 * kMs);
  ThreadStatus status = files_.status();
  if (status.has_ended()) return;
  if (status.image == 0) status.image = status_.image;
  if (status_.image != 0 && status.image != status_.image && tid_ == image_->pid())
    image_ = std::make_unique<Image>(shared_, tid_, now_ns, status.name);
  status_ = std::move(status);
  description_.name = status_.name;
  if (std::string cpus = cpus_of(tid_); !cpus.empty()) description_.cpus = std::move(cpus);
}

bool SampledThread::look(uint64_t now_ns, bool is_forced) {
  if (now_ns < next_look_ns_ && !is_forced) return true;
  drain(false);
  const std::optional<SchedulerCounts> counts = files_.counts();
  if (std::exchange(has_unchecked_stack_, false)) image_->check_maps(*taken_.native);
  // A thread that calls exec takes over the main thread's id, and with it these files.
  const bool is_same = counts && counts->cpu_ns >= counts_.cpu_ns &&
                       counts->ready_ns >= counts_.ready_ns && counts->turns >= counts_.turns;
  BlockedAt where;
  Sight sight = is_same ? files_.look(where) : Sight::kGone;
  if (sight == Sight::kForbidden)
    sight = look_from_afar(now_ns);
  else
    forbidden_since_ns_ = 0;
  if (sight == Sight::kGone) {
    end(now_ns);
    return false;
  }
  if (blocked_ && *counts == counts_ && sight != Sight::kRunning) {
    // An error of a sixteenth in the end of a wait makes idle threads nearly free.
    next_look_ns_ = now_ns + std::min((now_ns - blocked_since_ns_) / 16, 250 * kMs);
    pay_blocked(now_ns, blocked_debt_ns(now_ns));
    looked_ns_ = now_ns;
    return true;
  }

  // The timer runs on while a hypervisor has the CPU, and the scheduler's count does not. But on a
  // CPU with no tick, that count is a second late.
  if (counts->cpu_ns != counts_.cpu_ns) {
    cpu_debt_ns_ = std::max(cpu_debt_ns_ + to_signed(counts->cpu_ns - counts_.cpu_ns),
                            -2 * to_signed(shared_.look_ns));
  }
  if (blocked_) {
    // Some kernels count the whole sleep of a thread that they moved meanwhile as time ready.
    const uint64_t excess_ns =
        at_least_0(to_signed(counts->ready_ns - counts_.ready_ns - (now_ns - looked_ns_)));
    ready_paid_ns_ += excess_ns;
    blocked_paid_ns_ -= to_signed(excess_ns);
  }
  counts_ = *counts;
  // With no event, no record tells of an exec.
  if (!event_ || now_ns >= next_refresh_ns_) refresh(now_ns);

  end_long_block(now_ns, sight == Sight::kBlocked);
  account_for_cpu(now_ns, sight == Sight::kRunning);
  if (const uint64_t ready_ns = counts_.ready_ns - ready_paid_ns_; ready_ns >= shared_.period_ns) {
    add(now_ns, ready_ns, ThreadState::kReady, latest_stack_->number_in(shared_.batch));
    ready_paid_ns_ = counts_.ready_ns;
  }
  if (blocked_ || sight == Sight::kBlocked || !event_) shared_.stirred_ns = now_ns;
  blocked_.reset();
  if (sight == Sight::kBlocked) account_for_block(now_ns, where);
  looked_ns_ = now_ns;
  next_look_ns_ = 0;
  return true;
}

// For a thread whose call and stack may not be read.
Sight SampledThread::look_from_afar(uint64_t now_ns) {
  const ThreadStatus status = files_.status();
  if (status.has_ended()) return Sight::kGone;
  // A new process needs a moment to allow it. See ring::Settings::allow_reader.
  if (forbidden_since_ns_ == 0) forbidden_since_ns_ = now_ns;
  if (now_ns - forbidden_since_ns_ > 200 * kMs) {
    shared_.remark(Notice::kNotSampled,
                   fmt::format("the waits of {}, whose memory it may not read", image_->name()));
  }
  return status.state == 'R' ? Sight::kRunning : Sight::kBlocked;
}

void SampledThread::end(uint64_t now_ns) {
  // That was some time after the last look. Half of a usual gap was paid at its discovery.
  if (blocked_) pay_blocked(now_ns, to_signed(now_ns - looked_ns_ - shared_.look_ns) / 2);
  if (stands_for_ns_ > cpu_paid_ns_) {
    add(now_ns, stands_for_ns_ - cpu_paid_ns_, ThreadState::kRunning,
        running_stack_.number_in(shared_.batch));
  } else if (cpu_debt_ns_ >= to_signed(shared_.period_ns)) {
    add(now_ns, at_least_0(cpu_debt_ns_), ThreadState::kRunning, 0);
  }
}

void SampledThread::account_for_cpu(uint64_t now_ns, bool is_running) {
  const int64_t period_ns = to_signed(shared_.period_ns);
  // Whether the program has paused is known only as of now.
  wish_.wakes_at_each |= shared_.control.switch_offsets.are_known != 0;
  const bool wants_sample = is_running ? cpu_debt_ns_ > 0 : cpu_debt_ns_ >= period_ns / 4;
  if (shared_.way == trace::SamplingWay::kPtrace) {
    if (is_running && cpu_debt_ns_ >= period_ns / 2) ask_to_stop(now_ns);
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
    if (errno == ESRCH || files_.status().has_ended()) return;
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
  if (where.call.number < 0 && std::string_view("Tt").find(files_.status().state) <= 1)
    state = ThreadState::kStopped;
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

void SampledThread::forget(const unwind::Module& module) {
  running_stack_.forget(module);
  blocked_stack_.forget(module);
}

void SampledThread::add(uint64_t time_ns, uint64_t weight_ns, ThreadState state, uint32_t stack) {
  if (is_on_cpu(state)) cpu_paid_ns_ += weight_ns;
  const ring::Selection& chosen = shared_.selection;
  if (weight_ns == 0 || time_ns <= chosen.from_ns || time_ns >= chosen.until_ns ||
      !image_->is_recording(tid_))
    return;
  if (!is_on_cpu(state)) weight_ns = std::min(weight_ns, time_ns - chosen.from_ns);

  if (std::exchange(image_number_, image_->number()) != image_->number()) {
    description_.number = ++shared_.threads;
    listed_batch_ = 0;
  }
  collector::SampleBatch::Process& entry = image_->entry();
  const trace::StoredSample sample{description_.number, time_ns, weight_ns, state,
                                   trace::CallStackId{stack}};
  if (std::exchange(listed_batch_, shared_.batch.number) != shared_.batch.number) {
    listed_at_ = entry.threads.size();
    entry.threads.push_back(description_);
  } else if (trace::StoredSample& last = entry.samples[last_sample_];
             is_blocked(state) && last.state == state && last.stack == sample.stack &&
             time_ns - last.time <= weight_ns + weight_ns / 16) {
    last.time = time_ns;
    last.weight_ns += weight_ns;
    return;
  } else {
    entry.threads[listed_at_] = description_;
  }
  last_sample_ = entry.samples.size();
  entry.samples.push_back(sample);
}

}  // namespace furrow::sampler
