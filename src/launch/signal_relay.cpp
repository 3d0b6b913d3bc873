#include "launch/signal_relay.h"

#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <string>

#include "base/error.h"

namespace furrow::launch {
namespace {

sigset_t only(int signal) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, signal);
  return set;
}

File catch_signals(sigset_t& original_mask, struct sigaction& original_child_action) {
  struct sigaction by_default{};
  by_default.sa_handler = SIG_DFL;
  sigaction(SIGCHLD, &by_default, &original_child_action);  // if ignored, there is no exit status

  sigset_t caught;
  sigfillset(&caught);
  // Job control is left alone, so that the shell sees its job stop.
  for (const int signal : {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT}) sigdelset(&caught, signal);
  sigprocmask(SIG_BLOCK, &caught, &original_mask);
  File signals(signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!signals) throw Error("cannot watch for signals: {}", reason());
  return signals;
}

void bear_witness(Channel& channel) {
  while (const auto question = channel.receive(true)) {
    // A sender that goes through the job's processes one by one may not have got this far.
    const timespec patience{0, 20'000'000};
    const sigset_t asked = only(std::stoi(*question));
    channel.send(sigtimedwait(&asked, nullptr, &patience) > 0 ? "yes" : "no");
  }
}

}  // namespace

SignalRelay::SignalRelay()
    : signals_(catch_signals(original_mask_, original_child_action_)),
      witness_("signal-witness", {}, bear_witness) {}

void SignalRelay::restore_in_child() const {
  sigaction(SIGCHLD, &original_child_action_, nullptr);
  sigprocmask(SIG_SETMASK, &original_mask_, nullptr);
}

bool SignalRelay::witness_got(int signal) {
  witness_.channel().send(std::to_string(signal));
  return witness_.await_message() == "yes";
}

bool SignalRelay::relay(pid_t program) {
  bool asks_for_end = false;
  signalfd_siginfo info{};
  while (read(fd(), &info, sizeof info) == sizeof info) {
    const auto signal = static_cast<int>(info.ssi_signo);
    const auto sender = static_cast<pid_t>(info.ssi_pid);
    if (signal == SIGCHLD || sender == getpid()) continue;
    asks_for_end |= signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT;
    if (program == 0) continue;
    const bool delivered = witness_got(signal) && getpgid(program) == getpgrp();
    if (delivered || sender == program) continue;
    if (info.ssi_code == SI_QUEUE) {
      sigqueue(program, signal, {.sival_ptr = reinterpret_cast<void*>(info.ssi_ptr)});
    } else {
      kill(program, signal);
    }
  }
  return asks_for_end;
}

void die_by(int signal) {
  prctl(PR_SET_DUMPABLE, 0);
  std::signal(signal, SIG_DFL);
  const sigset_t set = only(signal);
  sigprocmask(SIG_UNBLOCK, &set, nullptr);
  std::raise(signal);
  _exit(128 + signal);  // process 1 of a container cannot signal itself
}

}  // namespace furrow::launch
