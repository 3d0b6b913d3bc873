// Signals, job control, exits and execs are as they are untraced, however often a thread is
// stopped.
#include <fcntl.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

#include <array>
#include <thread>

#include "base/process_status.h"
#include "support/harassed.h"

namespace furrow::testing {
namespace {

using Stopping = Harassed;
using sampler::Stopper;

void wait_until(const std::function<bool()>& condition) {
  while (!condition()) usleep(200);
}

[[noreturn]] void keep_busy() {
  for (;;) sched_yield();
}

// Serves until one thread has been visited.
unwind::Registers next_visit(Stopper& stopper) {
  std::optional<unwind::Registers> seen;
  for (pollfd work{stopper.fd(), POLLIN, 0}; !seen && poll(&work, 1, -1) > 0;)
    stopper.serve([&](pid_t, const unwind::Registers& registers, bool) { seen = registers; });
  return *seen;
}

// Runs the body with a Stopper, in a process of its own.
pid_t spawn_stopper(const std::function<void(Stopper&)>& body) {
  return spawn([&] {
    block_signal(SIGCHLD);
    Stopper stopper(std::nullopt);
    body(stopper);
  });
}

// Yama lets only an ancestor attach, unless it is told otherwise.
pid_t spawn_subject(const std::function<void()>& body) {
  auto& is_ready = shared<std::atomic<bool>>();
  const pid_t subject = spawn([&] {
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    is_ready = true;
    body();
  });
  wait_until([&] { return is_ready.load(); });
  return subject;
}

TEST_F(Stopping, ShowsTheStackAndLeavesTheThreadToADebugger) {
  const auto frame = reinterpret_cast<uint64_t>(__builtin_frame_address(0));
  const pid_t subject = spawn_subject(keep_busy);
  EXPECT_EQ(
      0, status_of(spawn_stopper([&](Stopper& stopper) {
        REQUIRE(stopper.ask(subject, subject) == 0 && stopper.ask(subject, subject) == EBUSY);
        REQUIRE(frame - next_visit(stopper).sp < 1 << 16);
        REQUIRE(status_of(spawn([&] { REQUIRE(ptrace(PTRACE_SEIZE, subject, 0, 0) == 0); })) == 0);
      })));
  kill(subject, SIGKILL);
  status_of(subject);
}

TEST_F(Stopping, LeavesAProcessThatHasJustBegunAlone) {
  const pid_t subject = spawn_subject(pause);
  EXPECT_EQ(Stopper().ask(subject, subject), EAGAIN);
  kill(subject, SIGKILL);
  status_of(subject);
}

TEST_F(Stopping, QueuedSignalsArriveOnceAndInOrder) {
  expect_unharmed([&] {
    static auto& received = shared<std::atomic<int>>();
    static const pid_t sender = getpid();
    struct sigaction action{};
    action.sa_flags = SA_SIGINFO;
    action.sa_sigaction = [](int, siginfo_t* info, void*) {
      REQUIRE(info->si_code == SI_QUEUE && info->si_pid == sender);
      REQUIRE(info->si_value.sival_int == received++);
    };
    sigaction(SIGRTMIN, &action, nullptr);
    const pid_t receiver = spawn(keep_busy);
    int sent = 0;
    for (int round = 0; goes_on(round); ++round) {
      for (int burst = 0; burst < 50; ++burst) REQUIRE(sigqueue(receiver, SIGRTMIN, {sent++}) == 0);
      wait_until([&] { return received == sent || !ProcessStatus(receiver).is_alive(); });
    }
    kill(receiver, SIGTERM);
    REQUIRE(status_of(receiver) == SIGTERM && received == sent);
  });
}

TEST_F(Stopping, TheProgramsOwnTrapsAreDelivered) {
  expect_unharmed([&] {
    static std::atomic<int> traps;
    signal(SIGTRAP, [](int) { ++traps; });
    for (int round = 0; goes_on(round); ++round) REQUIRE(raise(SIGTRAP) == 0 && traps == round + 1);
  });
}

TEST_F(Stopping, AParentSeesEachStopAndContinuationOnce) {
  expect_unharmed([&] {
    auto& steps = shared<std::atomic<long>>();
    const pid_t job = spawn([&] {
      for (;; sched_yield()) ++steps;
    });
    constexpr int kAnyChange = WUNTRACED | WCONTINUED;
    for (int round = 0; goes_on(round); ++round) {
      kill(job, SIGSTOP);
      REQUIRE(status_of(job, kAnyChange) == W_STOPCODE(SIGSTOP));
      const long at_stop = steps;
      usleep(500);
      REQUIRE(steps == at_stop && status_of(job, kAnyChange | WNOHANG) == -1);
      kill(job, SIGCONT);
      REQUIRE(WIFCONTINUED(status_of(job, kAnyChange)));
      wait_until([&] { return steps != at_stop; });
    }
    kill(job, SIGKILL);
    REQUIRE(status_of(job) == SIGKILL);
  });
}

// An exec ends the other threads, and one that is not the main thread takes its process's id.
TEST_F(Stopping, ExitsAndExecsOfAnyThreadReachTheParent) {
  expect_unharmed([&] {
    for (int round = 0; goes_on(round) || round < 120; ++round) {
      const pid_t child = spawn([round] {
        const auto end = [round] {
          usleep(static_cast<useconds_t>(round * 37 % 1000));
          if (round % 2 == 0) execl("/bin/sh", "sh", "-c", "exit 7", nullptr);
          _exit(7);
        };
        std::thread(keep_busy).detach();
        if (round % 3 == 0) end();
        std::thread(end).detach();
        if (round % 3 == 1) syscall(SYS_exit, 0);
        keep_busy();
      });
      REQUIRE(status_of(child) == W_EXITCODE(7, 0));
    }
  });
}

TEST_F(Stopping, AKilledStopperLosesNoSignalAndLeavesNothingStopped) {
  const pid_t subject = spawn_subject(keep_busy);
  const pid_t killed = spawn_stopper([&](Stopper& stopper) {
    REQUIRE(stopper.ask(subject, subject) == 0);
    wait_until([&] { return ProcessStatus(subject).is_held_by_debugger(); });
    stopper.serve([&](pid_t, const unwind::Registers&, bool) {
      kill(subject, SIGUSR1);
      raise(SIGKILL);
    });
  });
  EXPECT_EQ(status_of(killed), SIGKILL);
  EXPECT_EQ(status_of(subject), SIGUSR1);
}

TEST_F(Stopping, AtItsEndATransferThatCannotFinishGetsATrueCount) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const int room = fcntl(ends[1], F_GETPIPE_SZ);
  const auto is_full = [&] {
    int held = 0;
    return ioctl(ends[0], FIONREAD, &held) == 0 && held == room;
  };
  std::vector<char> block(static_cast<size_t>(room) * 3);
  const pid_t writer =
      spawn_subject([&] { REQUIRE(write(ends[1], block.data(), block.size()) == 2 * room); });
  wait_until(is_full);
  EXPECT_EQ(0, status_of(spawn_stopper([&](Stopper& stopper) {
              REQUIRE(stopper.ask(writer, writer) == 0);
              const uint64_t sp = next_visit(stopper).sp;
              REQUIRE(read(ends[0], block.data(), static_cast<size_t>(room)) == room);
              // It is sampled meanwhile, with no further stop.
              wait_until([&] {
                REQUIRE(stopper.ask(writer, writer) == 0 && next_visit(stopper).sp == sp);
                return is_full();
              });
            })));
  EXPECT_EQ(status_of(writer), 0);
  for (const int end : ends) close(end);
}

}  // namespace
}  // namespace furrow::testing
