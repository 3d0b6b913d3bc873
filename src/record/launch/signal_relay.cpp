#include "record/launch/signal_relay.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/error.h"
#include "base/process_status.h"

namespace furrow::launch {
namespace {

constexpr int kParentDeathSignal = SIGSTKFLT;  // Linux has no other use for it

File watch_signals() {
  const sigset_t all = all_signals();
  File signals(signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!signals) throw Error("cannot watch for signals: {}", reason());
  return signals;
}

// Lets the signal have its default effect on this process.
void suffer(int signal) {
  struct sigaction by_default{};
  struct sigaction before{};
  by_default.sa_handler = SIG_DFL;
  sigaction(signal, &by_default, &before);
  const sigset_t set = signal_set({signal});
  std::raise(signal);
  sigprocmask(SIG_UNBLOCK, &set, nullptr);
  sigprocmask(SIG_BLOCK, &set, nullptr);
  sigaction(signal, &before, nullptr);
}

// The child of this process that `pid` is or descends from, or 0.
pid_t branch_of(pid_t pid) {
  while (pid > 0) {
    const pid_t parent = ProcessStatus(pid).parent;
    if (parent == getpid()) return pid;
    pid = parent;
  }
  return 0;
}

bool adopts_orphans() {
  int is_subreaper = 0;
  prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
  return is_subreaper != 0;
}

void pass_to(pid_t pid, const signalfd_siginfo& info) {
  const auto signal = static_cast<int>(info.ssi_signo);
  if (info.ssi_code == SI_QUEUE) {
    sigqueue(pid, signal, {.sival_ptr = reinterpret_cast<void*>(info.ssi_ptr)});
  } else {
    kill(pid, signal);
  }
}

}  // namespace

SignalRelay::SignalRelay() : parent_(getppid()), signals_(watch_signals()) {
  prctl(PR_SET_PDEATHSIG, kParentDeathSignal);
}

pid_t SignalRelay::start(const std::function<void()>& body) {
  witness_.forget_signals();
  program_ = parent_thread_.fork([&] {
    witness_.watch(getpid());  // from here, so that the program never runs unwatched
    inheritance_.restore();
    body();
  });
  return program_;
}

void SignalRelay::take_arrivals() {
  // A sender that goes through the job's processes one by one may not have got to the witness yet.
  constexpr std::chrono::milliseconds kTimeout(20);
  for (signalfd_siginfo info{}; read(fd(), &info, sizeof info) == sizeof info;) {
    const auto signal = static_cast<int>(info.ssi_signo);
    const auto sender = static_cast<pid_t>(info.ssi_pid);
    if (sender == getpid()) continue;
    if (signal == SIGCHLD && info.ssi_code > 0) continue;  // from the kernel
    if (signal == SIGCONT && sender == witness_.pid()) continue;
    if (signal == kParentDeathSignal && (sender == parent_ || getppid() != parent_)) {
      parent_thread_.end();
    } else {
      arrivals_.push_back({info, branch_of(sender), std::chrono::steady_clock::now() + kTimeout});
    }
  }
}

void SignalRelay::relay(const Arrival& arrival) {
  const auto& [info, branch, due] = arrival;
  const auto signal = static_cast<int>(info.ssi_signo);
  const bool has_another =
      is_pending(signal) || std::ranges::any_of(arrivals_, [&](const Arrival& later) {
        return static_cast<int>(later.info.ssi_signo) == signal;
      });
  const std::optional<bool> is_to_group =
      witness_.got(signal, static_cast<pid_t>(info.ssi_pid), has_another);
  if (is_to_group.value_or(false)) {
    if (getpgid(program_) == getpgrp() || branch == program_) return;
    if (!has_moved_group(program_)) return pass_to(program_, info);
    if (signal != SIGCONT || !terminal_.hand_to(program_)) killpg(program_, signal);
  } else if (branch == program_) {
    if (is_to_group.has_value() && parent_ > 0 && getppid() == parent_) pass_to(parent_, info);
  } else if (branch == 0 || !adopts_orphans()) {  // else an orphan meant it for its parent
    pass_to(program_, info);
  }
}

// Signals are read while earlier ones wait, or those of one number would merge.
void SignalRelay::relay_all() {
  for (take_arrivals(); !arrivals_.empty(); take_arrivals()) {
    const Arrival first = arrivals_.front();
    if (std::chrono::steady_clock::now() < first.due &&
        witness_.lacks(static_cast<int>(first.info.ssi_signo))) {
      pollfd more{fd(), POLLIN, 0};
      poll(&more, 1, 1);
    } else {
      arrivals_.pop_front();
      relay(first);
    }
  }
}

void SignalRelay::stop_by(int signal) {
  if ((signal == SIGTTIN || signal == SIGTTOU) && terminal_.hand_to(program_)) return;
  witness_.expect_stop();
  // A stop would cancel a SIGCONT that has come meanwhile.
  if (!is_pending(SIGCONT)) suffer(signal);
  witness_.expect_no_stop();
}

std::optional<trace::Outcome> SignalRelay::follow() {
  if (terminal_.needs_watching()) terminal_.hand_to(program_);
  while (true) {
    relay_all();
    siginfo_t news{};
    // The program stays a zombie until its last signals have been passed on.
    if (waitid(P_ALL, 0, &news, WEXITED | WSTOPPED | WNOHANG | WNOWAIT) != 0 || news.si_pid == 0)
      return std::nullopt;
    if (news.si_pid == program_ && news.si_code != CLD_STOPPED && news.si_code != CLD_TRAPPED) {
      relay_all();
      terminal_.take_back_from(program_);
      witness_.watch(0);
      waitpid(program_, nullptr, 0);
      using Kind = trace::Outcome::Kind;
      return trace::Outcome{news.si_code == CLD_EXITED ? Kind::kExited : Kind::kSignalled,
                            news.si_status};
    }
    const pid_t child = std::exchange(news.si_pid, 0);
    waitid(P_PID, static_cast<id_t>(child), &news,
           WSTOPPED | WNOHANG | (child == program_ ? 0 : WEXITED));
    if (news.si_pid == program_ && news.si_code == CLD_STOPPED) stop_by(news.si_status);
  }
}

bool SignalRelay::is_asked_to_end() {
  const sigset_t endings = signal_set({SIGINT, SIGTERM, SIGHUP, SIGQUIT});
  bool is_asked = false;
  for (signalfd_siginfo info{}; read(fd(), &info, sizeof info) == sizeof info;)
    is_asked |= sigismember(&endings, static_cast<int>(info.ssi_signo)) == 1;
  while (waitpid(-1, nullptr, WNOHANG) > 0) continue;
  return is_asked;
}

int end_as(trace::Outcome outcome) {
  if (outcome.kind != trace::Outcome::Kind::kSignalled) return outcome.code;
  prctl(PR_SET_DUMPABLE, 0);
  suffer(outcome.code);
  _exit(128 + outcome.code);  // process 1 of a container cannot signal itself
}

}  // namespace furrow::launch
