#include "record/launch/inheritance.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/launch/helper.h"

namespace furrow::launch {
namespace {

constexpr std::array kTimers = {ITIMER_REAL, ITIMER_VIRTUAL, ITIMER_PROF};

// glibc catches this one from a process's second thread on, and hides it from sigaction.
constexpr int kThreadSignal = __SIGRTMIN + 1;
constexpr size_t kKernelMaskBytes = 8;

}  // namespace

Inheritance::Inheritance() {
  const sigset_t all = all_signals();
  sigprocmask(SIG_BLOCK, &all, &mask_);
  const timespec now{};
  for (siginfo_t info{}; sigtimedwait(&mask_, &info, &now) > 0;) pending_.push_back(info);

  struct sigaction by_default{};
  by_default.sa_handler = SIG_DFL;
  sigaction(SIGCHLD, &by_default, &child_action_);  // if ignored, there is no exit status
  syscall(SYS_rt_sigaction, kThreadSignal, nullptr, thread_action_.data(), kKernelMaskBytes);

  const itimerval off{};
  for (size_t at = 0; at < kTimers.size(); ++at) setitimer(kTimers[at], &off, &timers_[at]);
  prctl(PR_GET_PDEATHSIG, &parent_death_signal_);
  prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper_);
}

void Inheritance::restore() const {
  prctl(PR_SET_CHILD_SUBREAPER, is_subreaper_);
  prctl(PR_SET_PDEATHSIG, parent_death_signal_);
  for (size_t at = 0; at < kTimers.size(); ++at) setitimer(kTimers[at], &timers_[at], nullptr);
  syscall(SYS_rt_sigaction, kThreadSignal, thread_action_.data(), nullptr, kKernelMaskBytes);
  sigaction(SIGCHLD, &child_action_, nullptr);
  for (const siginfo_t& info : pending_)
    syscall(SYS_rt_sigqueueinfo, getpid(), info.si_signo, &info);
  sigprocmask(SIG_SETMASK, &mask_, nullptr);
}

}  // namespace furrow::launch
