#include "record/sampler/ptrace/stopped_thread.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include <csignal>
#include <string_view>

#include "base/process_status.h"
#include "common/discovery/system_files.h"
#include "record/unwind/memory.h"

namespace furrow::sampler {

SignalState::SignalState(pid_t tid) {
  const StatusLines status(tid);
  const auto set = [&](std::string_view key) {
    return system_files::leading_number<uint64_t>(status[key], 16);
  };
  pending_ = (set("SigPnd") | set("ShdPnd")) & ~set("SigBlk");
  ignored_ = set("SigIgn") |
             ((bit(SIGCHLD) | bit(SIGCONT) | bit(SIGURG) | bit(SIGWINCH)) & ~set("SigCgt"));
}

std::optional<StoppedThread> StoppedThread::read(pid_t tid) {
  StoppedThread thread(tid);
  iovec room{&thread.registers_, sizeof thread.registers_};
  if (ptrace(PTRACE_GETREGSET, tid, long{NT_PRSTATUS}, &room) != 0) return {};
  if (room.iov_len != sizeof thread.registers_) return {};
  return thread;
}

void StoppedThread::write(user_regs_struct registers) const {
  iovec all{&registers, sizeof registers};
  ptrace(PTRACE_SETREGSET, tid_, long{NT_PRSTATUS}, &all);
}

#if defined(__x86_64__)

namespace {

constexpr uint16_t kSyscall = 0x050f;
constexpr uint64_t kNoCall = ~uint64_t{0};
constexpr int64_t kRestartUnlessHandled = -514;  // the kernel's ERESTARTNOHAND
constexpr std::array kArguments{&user_regs_struct::rdi, &user_regs_struct::rsi,
                                &user_regs_struct::rdx, &user_regs_struct::r10,
                                &user_regs_struct::r8,  &user_regs_struct::r9};

}  // namespace

long StoppedThread::call_number() const { return static_cast<long>(registers_.orig_rax); }
int64_t StoppedThread::result() const { return static_cast<int64_t>(registers_.rax); }

std::optional<Call> StoppedThread::call() const {
  // `int 0x80` has other numbers and registers.
  if (unwind::ProcessMemory(tid_).at<uint16_t>(registers_.rip - sizeof kSyscall) != kSyscall)
    return {};
  Call call{call_number()};
  for (size_t i = 0; i < kArguments.size(); ++i) call.args[i] = registers_.*kArguments[i];
  return call;
}

void StoppedThread::restart() const {
  user_regs_struct changed = registers_;
  changed.rax = static_cast<uint64_t>(kRestartUnlessHandled);
  write(changed);
}

void StoppedThread::enter(const Call& call) const {
  user_regs_struct changed = registers_;
  changed.rip -= sizeof kSyscall;
  changed.rax = static_cast<uint64_t>(call.number);
  changed.orig_rax = kNoCall;
  for (size_t i = 0; i < kArguments.size(); ++i) changed.*kArguments[i] = call.args[i];
  write(changed);
}

void StoppedThread::leave(int64_t result) const {
  user_regs_struct changed = registers_;
  changed.rax = static_cast<uint64_t>(result);
  changed.orig_rax = kNoCall;
  write(changed);
}

#else  // no thread is stopped here: see kCanMendCalls

long StoppedThread::call_number() const { return -1; }
int64_t StoppedThread::result() const { return 0; }
std::optional<Call> StoppedThread::call() const { return {}; }
void StoppedThread::restart() const {}
void StoppedThread::enter(const Call&) const {}
void StoppedThread::leave(int64_t) const {}

#endif

}  // namespace furrow::sampler
