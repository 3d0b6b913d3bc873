#include "record/sampler/sampled_thread.h"

#include <fmt/core.h>

namespace furrow::sampler {

using trace::ThreadState;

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
  ProcessStatus status = files_.status();
  if (!status.is_alive()) return;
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
  if (sight != Sight::kForbidden) forbidden_since_ns_ = 0;
  if (sight == Sight::kForbidden) sight = look_from_afar(now_ns);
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
SampledThread::Sight SampledThread::look_from_afar(uint64_t now_ns) {
  const ProcessStatus status = files_.status();
  if (!status.is_alive()) return Sight::kGone;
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
