// Runs a function in a process of its own, and stops that process and its children all the time.
#pragma once

#include <gtest/gtest.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <functional>
#include <random>
#include <vector>

#include "record/sampler/ptrace/stopper.h"

// An assertion for the function, which is out of GoogleTest's reach.
#define REQUIRE(condition) \
  ((condition) ? void() : (dprintf(2, "line %d: %s: %m\n", __LINE__, #condition), _exit(1)))

namespace furrow::testing {

// In memory that children share.
template <typename Value>
Value& shared() {
  return *new (mmap(nullptr, sizeof(Value), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
                    0)) Value{};
}

inline pid_t spawn(const std::function<void()>& body) {
  const pid_t child = fork();
  if (child != 0) return child;
  body();
  _exit(0);
}

inline int status_of(pid_t child, int flags = 0) {
  int status = -1;
  return waitpid(child, &status, flags) == child ? status : -1;
}

inline void block_signal(int signal, int how = SIG_BLOCK) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, signal);
  sigprocmask(how, &set, nullptr);
}

// Each thread of a process and of its descendants, after its process.
inline void list_threads(pid_t pid, std::vector<std::pair<pid_t, pid_t>>& found) {
  std::error_code gone;
  std::filesystem::directory_iterator task("/proc/" + std::to_string(pid) + "/task", gone);
  for (; !gone && task != std::filesystem::directory_iterator(); task.increment(gone)) {
    found.emplace_back(pid, std::stoi(task->path().filename()));
    std::ifstream children(task->path() / "children");
    for (pid_t child = 0; children >> child;) list_threads(child, found);
  }
}

class Harassed : public ::testing::Test {
 protected:
  void SetUp() override {
    if (const auto obstacle = sampler::Stopper::obstacle()) GTEST_SKIP() << *obstacle;
  }

  // For the function's loop. It takes as long as it must, so a loaded machine tests no less.
  [[nodiscard]] bool goes_on(int round) const { return round < 20 || stops_ < 1000; }

  // Blocked threads are stopped too, as if each had just entered its call.
  void expect_unharmed(const std::function<void()>& function) {
    stops_ = 0;
    const pid_t parent = spawn([&] { REQUIRE(status_of(spawn(function)) == 0); });
    block_signal(SIGCHLD);
    int status = -1;
    {
      sampler::Stopper stopper(std::nullopt);
      std::minstd_rand random;  // NOLINT(cert-*): to be repeatable
      while (waitpid(parent, &status, WNOHANG) == 0) {
        std::vector<std::pair<pid_t, pid_t>> threads;
        list_threads(parent, threads);
        for (const auto& [pid, tid] : threads)
          if (pid != parent && random() % 2 == 0) stopper.ask(pid, tid);
        // Serves until they have been left in peace for a moment.
        const timespec moment{0, static_cast<long>(random() % 200'000)};
        pollfd work{stopper.fd(), POLLIN, 0};
        while (ppoll(&work, 1, &moment, nullptr) > 0)
          stopper.serve([&](pid_t, const unwind::Registers&, bool) { ++stops_; });
      }
    }
    block_signal(SIGCHLD, SIG_UNBLOCK);
    EXPECT_EQ(status, 0);
  }

 private:
  std::atomic<int>& stops_ = shared<std::atomic<int>>();
};

}  // namespace furrow::testing
