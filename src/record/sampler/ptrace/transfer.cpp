#include "record/sampler/ptrace/transfer.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/major.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "record/unwind/memory.h"

namespace furrow::sampler {
namespace {

// One of the thread's descriptors.
class Descriptor {
 public:
  Descriptor(pid_t tid, uint64_t fd) : tid_(tid), fd_(static_cast<int>(fd)) {
    stat(path("fd").c_str(), &status_);
  }

  [[nodiscard]] bool is(mode_t type) const { return (status_.st_mode & S_IFMT) == type; }

  // /dev/zero, /dev/full, /dev/random or /dev/urandom.
  [[nodiscard]] bool is_endless() const {
    const unsigned unit = minor(status_.st_rdev);
    return is(S_IFCHR) && major(status_.st_rdev) == MEM_MAJOR &&
           (unit == 5 || (unit >= 7 && unit <= 9));
  }

  [[nodiscard]] bool blocks() const {
    std::ifstream info(path("fdinfo"));
    int flags = O_NONBLOCK;
    for (std::string word; info >> word && word != "flags:";) continue;
    info >> std::oct >> flags;
    return (flags & O_NONBLOCK) == 0;
  }

  // A socket whose bytes have no bounds between messages.
  [[nodiscard]] bool is_stream() const {
    std::array<char, 32> name{};
    getxattr(path("fd").c_str(), "system.sockprotoname", name.data(), name.size() - 1);
    const std::string_view protocol = name.data();
    if (protocol != "UNIX")
      return protocol == "UNIX-STREAM" || protocol.find("TCP") != std::string_view::npos;
    // Before Linux 5.15, all types have that one name.
    std::ifstream sockets(fmt::format("/proc/{}/net/unix", tid_));
    for (std::string line, unused; std::getline(sockets, line);) {
      int type = 0;
      ino_t inode = 0;
      std::istringstream(line) >> unused >> unused >> unused >> unused >> type >> unused >> inode;
      if (inode == status_.st_ino) return type == SOCK_STREAM;
    }
    return false;
  }

 private:
  [[nodiscard]] std::string path(std::string_view folder) const {
    return fmt::format("/proc/{}/{}/{}", tid_, folder, fd_);
  }

  pid_t tid_;
  int fd_;
  struct stat status_{};
};

enum class Motion { kWrite, kRead, kSend, kReceive, kRandom, kCopy, kSplice };
enum class Bytes { kBuffer, kVector, kMessage, kInKernel };

struct Mover {
  long number;
  Motion motion;
  Bytes bytes;
  // The argument with the buffer, vector or message, which a size follows. In the kernel, the size.
  size_t bytes_at;
  // For a socket the argument with flags, and in the kernel that with the destination.
  size_t other_at = 0;
};

constexpr std::array kMovers{
    Mover{SYS_write, Motion::kWrite, Bytes::kBuffer, 1},
    Mover{SYS_writev, Motion::kWrite, Bytes::kVector, 1},
    Mover{SYS_read, Motion::kRead, Bytes::kBuffer, 1},
    Mover{SYS_pread64, Motion::kRead, Bytes::kBuffer, 1},
    Mover{SYS_readv, Motion::kRead, Bytes::kVector, 1},
    Mover{SYS_preadv, Motion::kRead, Bytes::kVector, 1},
    Mover{SYS_sendto, Motion::kSend, Bytes::kBuffer, 1, 3},
    Mover{SYS_sendmsg, Motion::kSend, Bytes::kMessage, 1, 2},
    Mover{SYS_recvfrom, Motion::kReceive, Bytes::kBuffer, 1, 3},
    Mover{SYS_recvmsg, Motion::kReceive, Bytes::kMessage, 1, 2},
    Mover{SYS_getrandom, Motion::kRandom, Bytes::kBuffer, 0},
    Mover{SYS_sendfile, Motion::kCopy, Bytes::kInKernel, 3, 0},
    Mover{SYS_copy_file_range, Motion::kCopy, Bytes::kInKernel, 4, 2},
    Mover{SYS_splice, Motion::kSplice, Bytes::kInKernel, 4, 2},
};

using Pieces = std::vector<Transfer::Piece>;

Pieces vector_at(const unwind::Memory& memory, uint64_t address, uint64_t count) {
  Pieces pieces(std::min<uint64_t>(count, IOV_MAX));
  const std::span room(reinterpret_cast<char*>(pieces.data()), pieces.size() * sizeof(iovec));
  return memory.read(address, room) == room.size() ? pieces : Pieces{};
}

Pieces pieces_of(const Mover& mover, const Call& call, const unwind::Memory& memory) {
  const uint64_t first = call.args[mover.bytes_at];
  const uint64_t second = call.args[mover.bytes_at + 1];
  switch (mover.bytes) {
    case Bytes::kBuffer: return {{first, second}};
    case Bytes::kInKernel: return {{0, first}};
    case Bytes::kVector: return vector_at(memory, first, second);
    case Bytes::kMessage: {
      const msghdr message = memory.at<msghdr>(first).value_or(msghdr{});
      // The size of the room for control messages has been overwritten, and they would be lost.
      if (mover.motion == Motion::kReceive && message.msg_control != nullptr) return {};
      return vector_at(memory, reinterpret_cast<uint64_t>(message.msg_iov), message.msg_iovlen);
    }
  }
  return {};
}

// Nothing where a short count is the call's own answer.
std::optional<Transfer::Form> form_of(const Mover& mover, Call call, pid_t tid) {
  const uint64_t fd = call.args[0];
  const uint64_t other = call.args[mover.other_at];
  const auto plain = [fd](long number, uint64_t flags = 0) {
    return Transfer::Form{{number, {fd, 0, 0, flags}}, 1, 2};
  };
  if (mover.motion == Motion::kRandom) return Transfer::Form{call, 0, 1, true};

  const Descriptor file(tid, mover.bytes == Bytes::kInKernel ? other : fd);
  if (mover.motion == Motion::kRead)
    return file.is_endless() ? std::optional(plain(SYS_read)) : std::nullopt;
  if (!file.is(S_IFREG) && !file.blocks()) return {};

  switch (mover.motion) {
    // A socket raises no SIGPIPE in a call that has sent something.
    case Motion::kWrite:
      if (file.is(S_IFSOCK)) return plain(SYS_sendto, MSG_NOSIGNAL);
      if (file.is(S_IFIFO) || file.is(S_IFCHR)) return plain(SYS_write);
      return {};
    case Motion::kSend:
      if ((other & MSG_DONTWAIT) != 0) return {};
      return plain(SYS_sendto, (other | MSG_NOSIGNAL) & ~uint64_t{MSG_FASTOPEN});
    case Motion::kReceive:
      if ((other & (MSG_WAITALL | MSG_DONTWAIT | MSG_OOB | MSG_ERRQUEUE)) != MSG_WAITALL) return {};
      if (!file.is_stream()) return {};
      if ((other & MSG_PEEK) == 0) return plain(SYS_recvfrom, other);
      if (mover.bytes == Bytes::kBuffer) return Transfer::Form{call, 1, 2, true};
      return {};
    // It ends when its pipe is empty.
    case Motion::kSplice: call.args[5] |= SPLICE_F_NONBLOCK; [[fallthrough]];
    default:
      if (file.is(S_IFIFO)) return {};  // these take only what the pipe has room for
      return Transfer::Form{call, {}, mover.bytes_at};
  }
}

}  // namespace

std::optional<Transfer> Transfer::cut_short(pid_t tid, const StoppedThread& thread) {
  const auto* mover = std::ranges::find(kMovers, thread.call_number(), &Mover::number);
  if (mover == kMovers.end() || thread.result() <= 0) return {};
  const std::optional<Call> call = thread.call();
  if (!call) return {};

  // No call moves more than the kernel's MAX_RW_COUNT.
  const auto most = static_cast<uint64_t>(INT_MAX & -getpagesize());
  uint64_t wanted = 0;
  std::deque<Piece> pieces;
  for (Piece piece : pieces_of(*mover, *call, unwind::ProcessMemory(tid))) {
    piece.size = std::min(piece.size, most - wanted);
    wanted += piece.size;
    if (piece.size > 0) pieces.push_back(piece);
  }
  const auto moved = static_cast<uint64_t>(thread.result());
  if (moved >= wanted) return {};

  const std::optional<Form> form = form_of(*mover, *call, tid);
  if (!form) return {};
  Transfer transfer(*form, std::move(pieces));
  transfer.advance(moved);
  return transfer;
}

Call Transfer::next() const {
  Call call = form_.call;
  if (form_.address_at) call.args[*form_.address_at] = pieces_.front().address;
  call.args[form_.size_at] = pieces_.front().size;
  return call;
}

void Transfer::advance(uint64_t bytes) {
  if (form_.starts_over) {
    moved_ = std::max(moved_, bytes);
    if (bytes >= next_size()) pieces_.clear();
    return;
  }
  moved_ += bytes;
  for (; !is_complete() && bytes >= next_size(); pieces_.pop_front()) bytes -= next_size();
  if (is_complete()) return;
  pieces_.front().address += bytes;
  pieces_.front().size -= bytes;
}

}  // namespace furrow::sampler
