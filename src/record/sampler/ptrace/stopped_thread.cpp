#include "record/sampler/ptrace/stopped_thread.h"

#include <elf.h>
#include <fmt/core.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <string>
#include <string_view>

#include "record/unwind/memory.h"

namespace furrow::sampler {

SignalState::SignalState(pid_t tid) {
  std::ifstream status(fmt::format("/proc/{}/status", tid));
  uint64_t blocked = 0;
  for (std::string line; std::getline(status, line);) {
    const auto add = [&](std::string_view key, uint64_t& set) {
      if (line.starts_with(key)) set |= std::strtoull(line.c_str() + key.size(), nullptr, 16);
    };
    add("SigPnd:", pending_);
    add("ShdPnd:", pending_);
    add("SigBlk:", blocked);
    add("SigIgn:", ignored_);
    add("SigCgt:", caught_);
  }
  pending_ &= ~blocked;
  ignored_ |= (bit(SIGCHLD) | bit(SIGCONT) | bit(SIGURG) | bit(SIGWINCH)) & ~caught_;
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

bool StoppedThread::is_in_call() const { return call_number() >= 0; }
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

#elif defined(__aarch64__)

// Here the kernel forgets that a thread is in a call before it stops it, and the result has taken
// the register of the first argument.
namespace {

constexpr uint32_t kSvc = 0xd4000001;
constexpr size_t kNumberRegister = 8;

// The kernel still has it, and shows it for a thread that it takes to be in a call.
std::optional<uint64_t> first_argument(pid_t tid, long call_number) {
  const auto set_call = [tid](int number) {
    iovec value{&number, sizeof number};
    ptrace(PTRACE_SETREGSET, tid, long{NT_ARM_SYSTEM_CALL}, &value);
  };
  set_call(static_cast<int>(call_number));
  std::ifstream shown(fmt::format("/proc/{}/syscall", tid));
  long number = -1;
  uint64_t argument = 0;
  shown >> number >> std::hex >> argument;
  set_call(-1);
  return shown && number == call_number ? std::optional(argument) : std::nullopt;
}

// Back from a signal's handler, a thread looks as it did when the signal cut its call, but the
// first argument is lost. The signal's frame, with these same registers, is then still under the
// stack. Go has its frames elsewhere, and is known by the SIGURG with which it preempts.
bool may_be_back_from_handler(pid_t tid, const user_regs_struct& registers) {
  constexpr uint64_t kPage = 4096;
  constexpr uint64_t kLargestFrame = 4 * kPage;
  std::string under(kLargestFrame, '\0');
  for (uint64_t size = kLargestFrame; size > 0; size -= kPage)
    if (unwind::ProcessMemory(tid).read(registers.sp - size, {under.data(), size}) == size) break;
  const std::string_view saved(reinterpret_cast<const char*>(&registers),
                               offsetof(user_regs_struct, pstate));
  return under.find(saved) != std::string::npos || SignalState(tid).catches(SIGURG);
}

}  // namespace

bool StoppedThread::is_in_call() const {
  return unwind::ProcessMemory(tid_).at<uint32_t>(registers_.pc - sizeof kSvc) == kSvc;
}
long StoppedThread::call_number() const {
  return static_cast<int>(registers_.regs[kNumberRegister]);
}
int64_t StoppedThread::result() const { return static_cast<int64_t>(registers_.regs[0]); }

std::optional<Call> StoppedThread::call() const {
  if (may_be_back_from_handler(tid_, registers_)) return {};
  const std::optional<uint64_t> first = first_argument(tid_, call_number());
  if (!first) return {};
  Call call{call_number()};
  std::copy_n(registers_.regs, call.args.size(), call.args.begin());
  call.args[0] = *first;
  return call;
}

void StoppedThread::restart() const {
  const std::optional<Call> own = call();
  if (own && !SignalState(tid_).has_handler_to_run()) enter(*own);
}

void StoppedThread::enter(const Call& call) const {
  user_regs_struct changed = registers_;
  changed.pc -= sizeof kSvc;
  changed.regs[kNumberRegister] = static_cast<uint64_t>(call.number);
  std::ranges::copy(call.args, changed.regs);
  write(changed);
}

void StoppedThread::leave(int64_t result) const {
  user_regs_struct changed = registers_;
  changed.regs[0] = static_cast<uint64_t>(result);
  write(changed);
}

#endif

}  // namespace furrow::sampler
