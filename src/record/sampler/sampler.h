// Samples the stacks of a tree of processes, from outside. docs/sampling.md has the method.
#pragma once

#include <filesystem>
#include <map>
#include <random>

#include "record/sampler/namer.h"
#include "record/sampler/sampled_thread.h"

namespace furrow::sampler {

inline constexpr uint32_t kDefaultRate = 100;
inline constexpr uint32_t kHighestRate = 10'000;
inline constexpr uint32_t kHighestRateWithoutEvents = 1'000;

struct Target {
  pid_t program = 0;
  bool is_new = true;  // as opposed to running already
  pid_t adopter = 0;   // of its orphans, if there is one that has no other children
  bool allows_ptrace = true;
};

// What this kernel lacks that any sampling needs, if it does.
std::optional<std::string> obstacle_in_kernel();
// Why a process that is running already cannot be sampled, and the way out, if it cannot.
std::optional<std::string> obstacle_to_sampling(pid_t pid);

class Sampler {
 public:
  // `rate` is in samples for each second of a thread's CPU time.
  Sampler(const std::filesystem::path& session, const ring::Control& control,
          const std::filesystem::path& preload_library, uint32_t rate, Target target);

  // Works for a moment, or until `fd` is readable, and returns whether it is. -1 is none.
  bool work(int fd);
  // Returns once the collector can have all samples.
  void finish();

 private:
  struct Process {
    std::unique_ptr<Image> image;
    ThreadList list;
    std::map<pid_t, SampledThread> threads{};
    uint32_t checked_image = 0;
  };

  void choose_way();
  void look(uint64_t now_ns, bool is_forced);
  void search(uint64_t now_ns);
  bool adopt(pid_t pid, uint64_t now_ns);
  void serve_stopper();
  void hand_over();

  Target target_;
  ThreadFiles adopter_;
  Shared shared_;
  Namer namer_;  // after `shared_`, since its batches point into that
  std::map<pid_t, Process> processes_;
  std::set<pid_t> strangers_;  // children that are not to be sampled

  Births births_;
  Chore searching_;
  uint64_t searched_ns_;  // when last all threads were known
  uint64_t next_whole_search_ns_ = 0;
  bool has_births_ = true;

  std::minstd_rand jitter_;
  uint64_t next_look_ns_ = 0;
  uint64_t next_batch_ns_ = 0;
  int watched_fd_ = -1;
};

}  // namespace furrow::sampler
