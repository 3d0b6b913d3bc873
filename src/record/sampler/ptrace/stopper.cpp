#include "record/sampler/ptrace/stopper.h"

#include <linux/capability.h>
#include <poll.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <fstream>
#include <tuple>
#include <utility>

#include "base/process_status.h"

namespace furrow::sampler {
namespace {

// The statuses of stops. A group stop has the same event as the first, with its own signal.
constexpr int kInterruptStop = SIGTRAP | PTRACE_EVENT_STOP << 8;
constexpr int kExecStop = SIGTRAP | PTRACE_EVENT_EXEC << 8;
constexpr int kCallStop = SIGTRAP | 0x80;

// The signal that the thread was about to take, or 0.
long signal_of(int status) { return status < kCallStop ? status : 0; }

// Whether an untraced thread would have gone on with its call.
bool is_only_for_tracer(pid_t tid, int status) {
  return status == kInterruptStop || (signal_of(status) != 0 && SignalState(tid).ignores(status));
}

// EINTR, or one of the codes from ERESTARTSYS to ERESTART_RESTARTBLOCK that only a tracer sees.
bool is_interruption(int64_t result) {
  return result == -EINTR || (result <= -512 && result >= -516);
}

struct News {
  enum { kNone, kStopped, kDead, kNotAttached } kind;
  int status = 0;
};

// A stop is only peeked at: the kernel then still delivers its signal if this process is killed.
// A dead thread is reaped, which hands it to its parent.
News news_of(pid_t tid) {
  siginfo_t info{};
  const auto wait = [&](int flags) {
    return waitid(P_PID, static_cast<id_t>(tid), &info, WEXITED | WNOHANG | __WALL | flags);
  };
  if (wait(WNOWAIT) != 0) return {News::kNotAttached};
  if (info.si_pid == 0) return {News::kNone};
  if (info.si_code == CLD_TRAPPED) return {News::kStopped, info.si_status};
  wait(0);
  return {News::kDead};
}

// It fails for a thread that has just been killed, which has yet to be reaped.
bool detach(pid_t tid, int status) {
  return ptrace(PTRACE_DETACH, tid, 0L, signal_of(status)) == 0;
}

bool may_trace_any_process() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
  syscall(SYS_capget, &header, sets.data());
  return (sets[0].effective & 1U << CAP_SYS_PTRACE) != 0;
}

File open_child_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  // If it is ignored, as a parent may have left it, no stop is announced.
  signal(SIGCHLD, SIG_DFL);
  return File(signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC));
}

}  // namespace

Stopper::Stopper(std::optional<Exemptions> exemptions)
    : exemptions_(std::move(exemptions)),
      child_signals_(open_child_signals()),
      reaper_([this](const std::stop_token& stop) { reap_while_attaching(stop); }) {}

Stopper::~Stopper() {
  using namespace std::chrono_literals;
  const auto serve_while = [this](auto is_awaited, std::chrono::steady_clock::duration patience) {
    const auto start = std::chrono::steady_clock::now();
    while (std::ranges::any_of(attached_, is_awaited) &&
           std::chrono::steady_clock::now() - start < patience) {
      pollfd signals{fd(), POLLIN, 0};
      poll(&signals, 1, 10);
      serve([](pid_t, const unwind::Registers&, bool) {});
    }
  };
  // A main thread that has ended before the others never answers.
  serve_while([](const auto& each) { return ProcessStatus(each.first).is_alive(); }, 1s);

  // A transfer may take for ever. Ended now, it returns a count that is short but true.
  is_leaving_ = true;
  for (const auto& [tid, attached] : attached_) ptrace(PTRACE_INTERRUPT, tid, 0L, 0L);
  serve_while([](const auto& each) { return each.second.cut.has_value(); }, 1min);
}

std::optional<std::string> Stopper::obstacle() {
  if (!kCanMendCalls) return "on this kind of CPU, ptrace would interrupt system calls";
  // No thread has this id, as the kernel says if the call reaches it.
  if (ptrace(PTRACE_SEIZE, 0, 0L, 0L) != 0 && errno != ESRCH)
    return "a seccomp filter forbids ptrace";
  int scope = 0;
  std::ifstream("/proc/sys/kernel/yama/ptrace_scope") >> scope;
  if (scope >= 3 || (scope == 2 && !may_trace_any_process()))
    return "kernel.yama.ptrace_scope is " + std::to_string(scope);
  return {};
}

int Stopper::ask(pid_t pid, pid_t tid) {
  if (const auto found = attached_.find(tid); found != attached_.end()) {
    // `serve` knows the registers of a thread in a transfer, and notices one that an exec replaced.
    raise(SIGCHLD);
    return std::exchange(found->second.is_asked, true) ? EBUSY : 0;
  }
  if (exemptions_ && exemptions_->covers(pid, tid)) return EAGAIN;
  const auto set_attaching = [this](bool value) {
    const std::scoped_lock lock(mutex_);
    is_attaching_ = value;
  };
  set_attaching(true);
  constexpr long kOptions = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC;
  const int error = ptrace(PTRACE_SEIZE, tid, 0L, kOptions) == 0 ? 0 : errno;
  // If it fails, the thread has just taken its process's id by an exec.
  if (error == 0) ptrace(PTRACE_INTERRUPT, tid, 0L, 0L);
  set_attaching(false);
  if (error == 0) attached_[tid] = {.pid = pid};
  return error;
}

// PTRACE_SEIZE waits for an exec to finish, and an exec waits until the process's other threads
// have been reaped. If one of those is attached, somebody else must reap it.
void Stopper::reap_while_attaching(const std::stop_token& stop) {
  std::condition_variable_any never;
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    never.wait_for(lock, stop, std::chrono::milliseconds(50), [] { return false; });
    if (!is_attaching_) continue;
    for (const auto& [tid, attached] : attached_) news_of(tid);
  }
}

void Stopper::serve(const Visit& visit) {
  // One may be pending for the process, and one for this thread.
  std::array<signalfd_siginfo, 2> signals{};
  std::ignore = read(fd(), signals.data(), sizeof signals);
  for (auto each = attached_.begin(); each != attached_.end();)
    each = attend(each->first, each->second, visit) ? std::next(each) : attached_.erase(each);
}

bool Stopper::attend(pid_t tid, Attached& attached, const Visit& visit) {
  const News news = news_of(tid);
  if (news.kind == News::kDead) return false;
  if (news.kind == News::kNotAttached) {
    // A thread that calls exec takes its process's id, and may have stopped under that already.
    if (tid != attached.pid &&
        attached_.try_emplace(attached.pid, Attached{attached.pid, false}).second)
      raise(SIGCHLD);
    return false;
  }
  if (news.status == kExecStop) {
    // The kernel refuses requests under the new id until this stop has been waited for.
    waitpid(tid, nullptr, WNOHANG | __WALL);
    attached.cut.reset();
    return !detach(tid, news.status);
  }
  if (attached.cut && std::exchange(attached.is_asked, false))
    visit(tid, unwind::Registers::of_ptrace(attached.cut->thread.registers()), true);
  if (news.kind == News::kNone) return true;

  if (attached.cut ? carry_on(tid, *attached.cut, news.status)
                   : begin(tid, attached, news.status, visit)) {
    ptrace(PTRACE_SYSCALL, tid, 0L, signal_of(news.status));
    return true;
  }
  attached.cut.reset();
  return !detach(tid, news.status);
}

bool Stopper::begin(pid_t tid, Attached& attached, int status, const Visit& visit) const {
  const std::optional<StoppedThread> thread = StoppedThread::read(tid);
  if (!thread) return false;
  const bool is_in_call = thread->is_in_call();
  // `close` has freed its descriptor even then.
  if (is_in_call && thread->result() == -EINTR && thread->call_number() != SYS_close &&
      is_only_for_tracer(tid, status))
    thread->restart();
  if (std::exchange(attached.is_asked, false))
    visit(tid, unwind::Registers::of_ptrace(thread->registers()), is_in_call);

  if (!is_in_call || is_leaving_) return false;
  std::optional<Transfer> rest = Transfer::cut_short(tid, *thread);
  if (!rest || !is_only_for_tracer(tid, status)) return false;
  thread->enter(rest->next());
  attached.cut = {*thread, std::move(*rest)};
  return true;
}

bool Stopper::carry_on(pid_t tid, CutCall& cut, int status) const {
  bool goes_on = false;
  if (status != kCallStop) {
    // Between two pieces. A signal that the program sees ends the call, as it would untraced.
    goes_on = is_only_for_tracer(tid, status);
  } else if (cut.is_in_piece = !cut.is_in_piece; cut.is_in_piece) {
    // This stop has used up the request to end.
    if (is_leaving_) ptrace(PTRACE_INTERRUPT, tid, 0L, 0L);
    return true;
  } else if (const std::optional<StoppedThread> now = StoppedThread::read(tid)) {
    const int64_t result = now->result();
    const auto moved = static_cast<uint64_t>(std::max<int64_t>(result, 0));
    // Short of a signal, a piece ends early by an error, a timeout or the end of the data.
    goes_on = moved == cut.rest.next_size() || is_interruption(result) ||
              (moved > 0 && SignalState(tid).has_pending());
    cut.rest.advance(moved);
  }
  if (goes_on && !cut.rest.is_complete() && !is_leaving_) {
    cut.thread.enter(cut.rest.next());
    return true;
  }
  cut.thread.leave(static_cast<int64_t>(cut.rest.moved()));
  return false;
}

}  // namespace furrow::sampler
