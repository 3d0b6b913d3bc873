// What /proc tells of processes and threads. Of one that is gone, it is nothing.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/process_status.h"
#include "record/sampler/waits.h"

namespace furrow::sampler {

std::vector<std::string> command_of(pid_t pid);
// As in "0,4-7".
std::string cpus_of(pid_t tid);

class ThreadList {
 public:
  explicit ThreadList(pid_t pid);
  [[nodiscard]] std::vector<pid_t> read() const;

 private:
  File folder_;
};

// Tells cheaply whether any thread or process has been started on this machine.
class Births {
 public:
  Births();
  bool has_new();

 private:
  File file_;
  std::string last_;
};

// The scheduler's counts. Those of a thread that is running or ready lag by up to that spell.
struct SchedulerCounts {
  bool operator==(const SchedulerCounts&) const = default;

  uint64_t cpu_ns = 0;
  uint64_t ready_ns = 0;
  uint64_t turns = 0;  // on a CPU
};

// Where a blocked thread is.
struct BlockedAt {
  bool operator==(const BlockedAt& other) const {
    return call.number == other.call.number && sp == other.sp && pc == other.pc;
  }

  SystemCall call;
  uint64_t sp = 0;
  uint64_t pc = 0;
};

// One thread's files. They stay with it, even if its id is given to another.
class ThreadFiles {
 public:
  enum class Sight : uint8_t { kRunning, kBlocked, kForbidden, kGone };

  ThreadFiles(pid_t pid, pid_t tid);

  [[nodiscard]] std::optional<SchedulerCounts> counts() const;
  [[nodiscard]] ProcessStatus status() const { return {pid_, tid_}; }
  void add_children_to(std::vector<pid_t>& pids);
  // A thread that is ready counts as running.
  Sight look(BlockedAt& where);

 private:
  pid_t pid_;
  pid_t tid_;
  std::string folder_;
  File counts_;
  File call_;
  File children_;
};

}  // namespace furrow::sampler
