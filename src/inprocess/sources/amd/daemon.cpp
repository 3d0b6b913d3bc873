#include "inprocess/sources/amd/daemon.h"

#include <pthread.h>
#include <sys/stat.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <mutex>

#include "common/ring/bell.h"
#include "common/ring/clock.h"
#include "inprocess/sources/amd/consumer.h"
#include "inprocess/support/system.h"
#include "inprocess/support/threads.h"

namespace furrow::amd {
namespace {

constinit std::atomic<size_t> daemons{0};
constinit std::atomic<bool> is_exiting{false};

bool main_thread_is_zombie() {
  const BriefFile file("/proc/self/stat", O_RDONLY);
  std::array<char, 128> letters{};
  const std::string_view line(letters.data(), file.read(letters.data(), letters.size()));
  const size_t after_name = line.rfind(')');
  return after_name != std::string_view::npos && line.substr(after_name).starts_with(") Z");
}

// Opens a file only at the last, since that takes a descriptor which the program may be counting
// on.
bool only_daemons_are_left() {
  char letter = 0;
  if (readlink("/proc/self/exe", &letter, 1) >= 0) return false;  // it goes with the main thread
  const size_t links = daemons + 3;  // with ".", ".." and the main thread
  struct stat tasks{};
  const auto has_those_links = [&] {
    return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink == links;
  };
  // Again afterwards: the main thread may have started another just before it ended.
  return has_those_links() && main_thread_is_zombie() && has_those_links() && links == daemons + 3;
}

void* exit_as_last_thread(void* /*nothing*/) {
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  std::exit(0);
}

[[gnu::constructor]] void forget_daemons_after_fork() {
  pthread_atfork(nullptr, nullptr, [] {
    daemons = 0;
    is_exiting = false;
  });
}

}  // namespace

// To notice a callback that calls exit, the thread registers a destructor, which takes the loader's
// lock. A library's constructor may hold that lock while it waits for this very service. So a
// second thread does the service's work until the first has got the lock.
struct Daemon::Start {
  using Shared = std::shared_ptr<Start>;

  explicit Start(Daemon& served) : service(served) {}

  static bool run(void* (*body)(void*), const Shared& start) {
    auto* share = new Shared(start);
    if (consumer::start_thread(body, share)) return true;
    delete share;
    return false;
  }

  static Shared take(void* share) { return *std::unique_ptr<Shared>(static_cast<Shared*>(share)); }

  static void* serve_for_good(void* share) {
    Daemon& served = take(share)->settle_in();
    ++daemons;
    served.serve(std::atomic<bool>(false));
    return nullptr;
  }

  static void* stand_in(void* share) {
    const Shared start = take(share);
    const std::lock_guard lock(start->turn);
    if (!start->is_settled) start->service.serve(start->is_settled);
    return nullptr;
  }

  Daemon& settle_in() {
    static thread_local const std::unique_ptr<Daemon, void (*)(Daemon*)> exit_guard(
        &service, [](Daemon* left) {
          left->leave_from_callback();
          --daemons;
        });
    is_settled = true;
    settled.ring();
    const std::lock_guard after_stand_in(turn);
    return service;
  }

  Daemon& service;
  std::atomic<bool> is_settled{false};
  ring::Bell settled;
  std::mutex turn;
};

bool Daemon::start_thread() {
  constexpr uint64_t kTimeoutNs = 100'000'000;
  const auto start = std::make_shared<Start>(*this);
  if (!Start::run(Start::serve_for_good, start)) return false;
  const uint64_t deadline = ring::monotonic_ns() + kTimeoutNs;
  while (!start->is_settled && ring::monotonic_ns() < deadline) start->settled.sleep(10);
  if (!start->is_settled) Start::run(Start::stand_in, start);
  return true;
}

// On a new thread, so that this one can go on delivering while the program's destructors run.
void Daemon::exit_if_no_others_are_left() {
  if (only_daemons_are_left() && !is_exiting.exchange(true)) {
    is_exiting = start_own_thread(exit_as_last_thread, nullptr);
  }
}

}  // namespace furrow::amd
