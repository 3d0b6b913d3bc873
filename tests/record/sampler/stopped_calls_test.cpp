// System calls give what they give untraced, however often they are stopped.
#include <fcntl.h>
#include <netinet/in.h>
#include <pty.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/sem.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include <array>
#include <cstring>

#include "support/harassed.h"

namespace furrow::testing {
namespace {

using StoppedCalls = Harassed;
using Ends = std::array<int, 2>;  // for reading, and for writing

Ends unix_ends(int type) {
  Ends ends{};
  REQUIRE(socketpair(AF_UNIX, type, 0, ends.data()) == 0);
  return ends;
}

Ends stream_ends() { return unix_ends(SOCK_STREAM); }

Ends pipe_ends() {
  Ends ends{};
  REQUIRE(pipe(ends.data()) == 0);
  return ends;
}

Ends terminal_ends() {
  Ends ends{};
  termios raw{};
  cfmakeraw(&raw);
  REQUIRE(openpty(ends.data(), &ends[1], nullptr, &raw, nullptr) == 0);
  return ends;
}

Ends tcp_ends() {
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  const int sender = socket(AF_INET, SOCK_STREAM, 0);
  const int room = 1 << 16;
  setsockopt(sender, SOL_SOCKET, SO_SNDBUF, &room, sizeof room);
  sockaddr_in loopback{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  auto* address = reinterpret_cast<sockaddr*>(&loopback);
  socklen_t size = sizeof loopback;
  REQUIRE(bind(listener, address, size) == 0 && listen(listener, 1) == 0);
  REQUIRE(getsockname(listener, address, &size) == 0 && connect(sender, address, size) == 0);
  return {accept(listener, nullptr, nullptr), sender};
}

constexpr ssize_t kBlock = 500'009;

std::vector<char> patterned_block() {
  std::vector<char> block(kBlock);
  for (size_t at = 0; at < block.size(); ++at) block[at] = static_cast<char>(at % 251);
  return block;
}

// These move one block.
using Move = ssize_t (*)(int fd, char* block);

template <ssize_t (*kCall)(int, const iovec*, int)>
ssize_t in_parts(int fd, char* block) {
  const std::array<iovec, 4> parts{
      {{block, 7}, {nullptr, 0}, {block + 7, 300'000}, {block + 300'007, kBlock - 300'007}}};
  return kCall(fd, parts.data(), parts.size());
}

template <bool kSends>
ssize_t as_message(int fd, const iovec* parts, int count) {
  msghdr message{};
  message.msg_iov = const_cast<iovec*>(parts);
  message.msg_iovlen = static_cast<size_t>(count);
  return kSends ? sendmsg(fd, &message, 0) : recvmsg(fd, &message, MSG_WAITALL);
}

ssize_t by_write(int fd, char* block) { return write(fd, block, kBlock); }
ssize_t by_send(int fd, char* block) { return send(fd, block, kBlock, 0); }
ssize_t by_recv(int fd, char* block) { return recv(fd, block, kBlock, MSG_WAITALL); }

ssize_t by_reads(int fd, char* block) {
  ssize_t total = 0;
  for (ssize_t got = 1; got > 0 && total < kBlock; total += std::max<ssize_t>(got, 0))
    got = read(fd, block + total, static_cast<size_t>(kBlock - total));
  return total;
}

ssize_t by_sendfile(int fd, char* block) {
  static const int file = memfd_create("block", 0);
  off_t offset = 0;
  REQUIRE(pwrite(file, block, kBlock, 0) == kBlock);
  const ssize_t sent = sendfile(fd, file, &offset, kBlock + 1000);
  return offset == kBlock ? sent : -1;
}

ssize_t by_splice(int fd, char* block) {
  static const Ends ends = pipe_ends();
  REQUIRE(fcntl(ends[1], F_SETPIPE_SZ, kBlock) >= kBlock && by_write(ends[1], block) == kBlock);
  return splice(ends[0], nullptr, fd, nullptr, kBlock + 1000, 0);
}

struct Route {
  const char* name;
  Ends (*open)();
  Move put;
  Move get;
};

class StoppedTransfers : public Harassed, public ::testing::WithParamInterface<Route> {};

TEST_P(StoppedTransfers, MoveEveryByteOnceInOneCall) {
  expect_unharmed([&] {
    const Route& route = GetParam();
    const Ends ends = route.open();
    std::vector<char> block = patterned_block();
    auto& blocks_on_the_way = shared<std::atomic<int>>();
    const pid_t reader = spawn([&] {
      close(ends[1]);
      std::vector<char> got(kBlock);
      for (ssize_t size = 0; (size = route.get(ends[0], got.data())) != 0; --blocks_on_the_way) {
        REQUIRE(size == kBlock && got == block);
        std::memset(got.data(), 0, got.size());
      }
    });
    close(ends[0]);
    for (int round = 0; goes_on(round); ++round, ++blocks_on_the_way)
      REQUIRE(route.put(ends[1], block.data()) == kBlock);
    close(ends[1]);
    REQUIRE(status_of(reader) == 0 && blocks_on_the_way == 0);
  });
}

INSTANTIATE_TEST_SUITE_P(
    , StoppedTransfers,
    ::testing::Values(Route{"PipeWrite", pipe_ends, by_write, by_reads},
                      Route{"PipeWritev", pipe_ends, in_parts<writev>, by_reads},
                      Route{"TerminalWrite", terminal_ends, by_write, by_reads},
                      Route{"UnixWrite", stream_ends, by_write, by_recv},
                      Route{"UnixMessages", stream_ends, in_parts<as_message<true>>,
                            in_parts<as_message<false>>},
                      Route{"TcpSend", tcp_ends, by_send, by_recv},
                      Route{"TcpSendfile", tcp_ends, by_sendfile, by_recv},
                      Route{"UnixSplice", stream_ends, by_splice, by_recv}),
    [](const auto& route) { return route.param.name; });

TEST_F(StoppedCalls, EndlessSourcesFillTheBufferAndNoMore) {
  expect_unharmed([&] {
    const int zeros = open("/dev/zero", O_RDONLY);
    const int noise = open("/dev/urandom", O_RDONLY);
    const std::vector<char> blank(kBlock);
    std::vector<char> block(kBlock + 1, 'x');
    const auto ends_in_noise = [&] { return std::memcmp(&block[kBlock - 16], blank.data(), 16); };
    for (int round = 0; goes_on(round); ++round) {
      REQUIRE(in_parts<readv>(zeros, block.data()) == kBlock);
      REQUIRE(std::memcmp(block.data(), blank.data(), kBlock) == 0);
      const ssize_t size =
          round % 2 == 0 ? read(noise, block.data(), kBlock) : getrandom(block.data(), kBlock, 0);
      REQUIRE(size == kBlock && ends_in_noise() && block.back() == 'x');
    }
  });
}

TEST_F(StoppedCalls, ShortCountsOfTheirOwnStay) {
  expect_unharmed([&] {
    const Ends packets = unix_ends(SOCK_SEQPACKET);
    const Ends full = pipe_ends();
    const Ends slow = stream_ends();
    const timeval patience{0, 1000};
    setsockopt(slow[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    fcntl(full[1], F_SETFL, O_NONBLOCK);
    const int room = fcntl(full[1], F_GETPIPE_SZ);
    std::vector<char> block(static_cast<size_t>(room) + kBlock);
    for (int round = 0; goes_on(round); ++round) {
      for (int again = 0; again < 100; ++again) {
        REQUIRE(write(packets[1], "ab", 2) == 2 && write(packets[1], "c", 1) == 1);
        REQUIRE(by_recv(packets[0], block.data()) == 2 && by_recv(packets[0], block.data()) == 1);
      }
      REQUIRE(write(full[1], block.data(), block.size()) == room);
      REQUIRE(read(full[0], block.data(), block.size()) == room);
      REQUIRE(write(slow[1], "abc", 3) == 3 && by_recv(slow[0], block.data()) == 3);
    }
  });
}

TEST_F(StoppedCalls, ASocketThatClosesMidwayRaisesNoSignal) {
  expect_unharmed([&] {
    std::vector<char> block(4 * kBlock);
    for (int round = 0; goes_on(round); ++round) {
      const Ends ends = stream_ends();
      const pid_t reader = spawn([&] { REQUIRE(read(ends[0], block.data(), 1) == 1); });
      close(ends[0]);
      REQUIRE(write(ends[1], block.data(), block.size()) > 0 && status_of(reader) == 0);
      close(ends[1]);
    }
  });
}

// The kernel restarts none of these by itself. The peer's SIGWINCH, which is ignored, wakes only a
// traced thread.
TEST_F(StoppedCalls, WaitsAreNotInterrupted) {
  const int semaphore = semget(IPC_PRIVATE, 1, 0600);
  expect_unharmed([&] {
    const Ends ends = stream_ends();
    const timeval patience{600, 0};
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    const int poller = epoll_create1(0);
    epoll_event event{EPOLLIN, {}};
    epoll_ctl(poller, EPOLL_CTL_ADD, ends[0], &event);
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGUSR1);
    block_signal(SIGUSR1);
    char byte = 0;
    const pid_t peer = spawn([&] {
      close(ends[0]);
      for (sembuf up{0, 1, 0}; read(ends[1], &byte, 1) == 1;) {
        REQUIRE(kill(getppid(), SIGWINCH) == 0 && usleep(100) == 0);
        if (byte == 's') REQUIRE(semop(semaphore, &up, 1) == 0);
        if (byte == 'k') REQUIRE(kill(getppid(), SIGUSR1) == 0);
        if (byte == 'w') REQUIRE(write(ends[1], &byte, 1) == 1);
      }
    });
    const auto order = [&](char what) { return write(ends[0], &what, 1) == 1; };
    for (int round = 0; goes_on(round); ++round) {
      sembuf down{0, -1, 0};
      REQUIRE(order('s') && semop(semaphore, &down, 1) == 0);
      REQUIRE(order('k') && sigwaitinfo(&awaited, nullptr) == SIGUSR1);
      REQUIRE(order('w') && read(ends[0], &byte, 1) == 1);
      REQUIRE(order('w') && epoll_wait(poller, &event, 1, -1) == 1 && read(ends[0], &byte, 1) == 1);
    }
    close(ends[0]);
    REQUIRE(status_of(peer) == 0);
  });
  semctl(semaphore, 0, IPC_RMID);
}

TEST_F(StoppedCalls, AHandledSignalStillCutsThem) {
  expect_unharmed([&] {
    struct sigaction action{};
    action.sa_handler = [](int) {};
    sigaction(SIGALRM, &action, nullptr);
    ualarm(2000, 2000);
    const int poller = epoll_create1(0);
    const Ends ends = pipe_ends();
    const int room = fcntl(ends[1], F_GETPIPE_SZ);
    std::vector<char> block(static_cast<size_t>(room) + kBlock);
    for (int round = 0; goes_on(round); ++round) {
      epoll_event event{};
      REQUIRE(epoll_wait(poller, &event, 1, -1) == -1 && errno == EINTR);
      REQUIRE(write(ends[1], block.data(), block.size()) == room);
      REQUIRE(read(ends[0], block.data(), block.size()) == room);
    }
  });
}

}  // namespace
}  // namespace furrow::testing
