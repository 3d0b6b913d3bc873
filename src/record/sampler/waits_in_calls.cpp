// The part of waits.h that goes by system calls.

#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <algorithm>
#include <vector>

#include "record/sampler/descriptors.h"
#include "record/sampler/waits.h"

namespace furrow::sampler {
namespace {

using trace::ThreadState;

// Newer than some systems' headers. Such calls have one number on all architectures.
constexpr long kIoUringEnter = 426;
constexpr long kClone3 = 435;
constexpr long kOpenAt2 = 437;
constexpr long kAccessAt2 = 439;
constexpr long kEpollPwait2 = 441;
constexpr long kFutexWaitV = 449;
constexpr long kFutexWait = 455;
constexpr int kFutexLockPi2 = 13;

// The stack has the last word, but may have no names. A contended lock holds 2 in glibc, and -1 in
// libgomp. A barrier of libgomp's may hold 2 as well, but is never aligned as a lock is.
ThreadState state_in_futex(const SystemCall& call) {
  const int operation = static_cast<int>(call.args[1]) & FUTEX_CMD_MASK;
  const auto value = static_cast<int32_t>(call.args[2]);
  const bool holds_lock = value == -1 || (value == 2 && call.args[0] % 8 == 0);
  const bool is_lock = operation == FUTEX_LOCK_PI || operation == kFutexLockPi2 ||
                       (operation == FUTEX_WAIT && holds_lock);
  return is_lock ? ThreadState::kLock : ThreadState::kPeers;
}

ThreadState state_in_poll(pid_t pid, const SystemCall& call, const unwind::Memory& memory) {
  std::array<pollfd, kMostDescriptors> entries{};
  const size_t count = std::min<size_t>(static_cast<uint32_t>(call.args[1]), entries.size());
  const std::span bytes(reinterpret_cast<char*>(entries.data()), count * sizeof(pollfd));
  if (count != 0 && memory.read(call.args[0], bytes) != bytes.size()) return ThreadState::kOther;
  std::vector<int> descriptors;
  for (const pollfd& entry : std::span(entries).first(count)) {
    if (entry.fd >= 0) descriptors.push_back(entry.fd);
  }
  return state_of_descriptors(pid, descriptors);
}

ThreadState state_in_select(pid_t pid, const SystemCall& call, const unwind::Memory& memory) {
  const size_t count = std::min<size_t>(static_cast<uint32_t>(call.args[0]), FD_SETSIZE);
  std::vector<int> descriptors;
  for (const uint64_t set : {call.args[1], call.args[2], call.args[3]}) {
    if (set == 0 || count == 0) continue;
    std::array<char, FD_SETSIZE / 8> bits{};
    const std::span bytes = std::span(bits).first((count + 7) / 8);
    if (memory.read(set, bytes) != bytes.size()) return ThreadState::kOther;
    for (size_t bit = 0; bit < count; ++bit) {
      if ((bits[bit / 8] >> bit % 8 & 1) != 0) descriptors.push_back(static_cast<int>(bit));
    }
  }
  return state_of_descriptors(pid, descriptors);
}

// Either end may hold it up, but a file seldom does.
ThreadState state_in_transfer(pid_t pid, uint64_t one, uint64_t other) {
  return state_of_descriptors(pid, std::array{static_cast<int>(one), static_cast<int>(other)});
}

}  // namespace

ThreadState state_in_call(pid_t pid, const SystemCall& call, const unwind::Memory& memory) {
  const auto first = static_cast<int>(call.args[0]);
  // clang-format off
  switch (call.number) {
    case SYS_futex:
      return state_in_futex(call);
    case kFutexWait: case kFutexWaitV: case SYS_semop: case SYS_semtimedop: case SYS_msgrcv:
    case SYS_msgsnd: case SYS_mq_timedreceive: case SYS_mq_timedsend:
      return ThreadState::kPeers;
    case SYS_flock:
      return ThreadState::kLock;
    case SYS_fcntl:
      return call.args[1] == F_SETLKW || call.args[1] == F_OFD_SETLKW ? ThreadState::kLock
                                                                      : ThreadState::kOther;

    case SYS_read: case SYS_readv: case SYS_preadv2: case SYS_write: case SYS_writev:
    case SYS_pwritev2: case SYS_ioctl: case SYS_close:
      return state_of_descriptor(pid, first);
    case SYS_sendfile:
      return state_in_transfer(pid, call.args[0], call.args[1]);
    case SYS_splice:
      return state_in_transfer(pid, call.args[0], call.args[2]);
    case SYS_tee: case SYS_vmsplice:
      return ThreadState::kPipe;
    case SYS_accept: case SYS_accept4: case SYS_connect: case SYS_recvfrom: case SYS_recvmsg:
    case SYS_recvmmsg: case SYS_sendto: case SYS_sendmsg: case SYS_sendmmsg:
      return ThreadState::kSocket;

    case SYS_ppoll:
      return state_in_poll(pid, call, memory);
    case SYS_pselect6:
      return state_in_select(pid, call, memory);
    case SYS_epoll_pwait: case kEpollPwait2:
      return state_of_epoll(pid, first);

    case SYS_nanosleep: case SYS_clock_nanosleep: case SYS_rt_sigsuspend: case SYS_rt_sigtimedwait:
      return ThreadState::kSleep;
    case SYS_wait4: case SYS_waitid:
      return ThreadState::kChild;
    case SYS_clone:
      return (call.args[0] & CLONE_VFORK) != 0 ? ThreadState::kChild : ThreadState::kOther;
    case kClone3:
      return (memory.at<uint64_t>(call.args[0]).value_or(0) & CLONE_VFORK) != 0
                 ? ThreadState::kChild : ThreadState::kOther;

    case -1:
    case SYS_pread64: case SYS_preadv: case SYS_pwrite64: case SYS_pwritev:
    case SYS_copy_file_range: case SYS_readahead: case SYS_fadvise64: case SYS_fallocate:
    case SYS_fsync: case SYS_fdatasync: case SYS_sync: case SYS_syncfs: case SYS_sync_file_range:
    case SYS_msync: case SYS_io_submit: case SYS_io_getevents: case SYS_io_pgetevents:
    case kIoUringEnter: case SYS_openat: case kOpenAt2: case SYS_truncate: case SYS_ftruncate:
    case SYS_lseek: case SYS_fstat: case SYS_newfstatat: case SYS_statx: case SYS_statfs:
    case SYS_fstatfs: case SYS_faccessat: case kAccessAt2: case SYS_getdents64: case SYS_readlinkat:
    case SYS_mkdirat: case SYS_unlinkat: case SYS_renameat: case SYS_renameat2: case SYS_linkat:
    case SYS_symlinkat: case SYS_fchmod: case SYS_fchmodat: case SYS_utimensat: case SYS_getxattr:
    case SYS_chdir: case SYS_execve:
      return ThreadState::kFile;

#ifdef __x86_64__  // older calls, which AArch64 never had
    case SYS_poll:
      return state_in_poll(pid, call, memory);
    case SYS_select:
      return state_in_select(pid, call, memory);
    case SYS_epoll_wait:
      return state_of_epoll(pid, first);
    case SYS_pause:
      return ThreadState::kSleep;
    case SYS_vfork:
      return ThreadState::kChild;
    case SYS_open: case SYS_creat: case SYS_stat: case SYS_lstat: case SYS_access: case SYS_mkdir:
    case SYS_rmdir: case SYS_unlink: case SYS_rename: case SYS_readlink: case SYS_getdents:
      return ThreadState::kFile;
#endif
    default:
      return ThreadState::kOther;
  }
  // clang-format on
}

bool is_fragile(const SystemCall& call) {
  switch (call.number) {
    case SYS_sendmmsg:
    case SYS_recvmmsg:
    case SYS_io_getevents:
    case SYS_io_pgetevents:
    case SYS_io_uring_enter: return true;
    case SYS_recvmsg: return (call.args[2] & MSG_WAITALL) != 0;
    default: return false;
  }
}

}  // namespace furrow::sampler
