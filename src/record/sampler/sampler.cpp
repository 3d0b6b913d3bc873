#include "record/sampler/sampler.h"

#include <fmt/core.h>
#include <sys/epoll.h>
#include <unistd.h>

#include <array>

#include "base/lists.h"
#include "common/discovery/system_files.h"

namespace furrow::sampler {
namespace {

constexpr uint64_t kBatchNs = kSecondNs / 2;
constexpr uint64_t kCallersKey = 0;
constexpr uint64_t kStoppersKey = 1;

// A recording inside this one, such as a rank's, has a sampler of its own.
bool is_recorder(pid_t pid) {
  std::error_code ignored;
  if (!std::filesystem::equivalent(fmt::format("/proc/{}/exe", pid), "/proc/self/exe", ignored))
    return false;
  const std::vector<std::string> command = command_of(pid);
  return command.size() > 1 && command[1] == "record";
}

void watch(const File& poller, int fd, uint64_t key) {
  epoll_event wanted{EPOLLIN, {.u64 = key}};
  epoll_ctl(poller.fd(), EPOLL_CTL_ADD, fd, &wanted);
}

std::string real_path(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::canonical(path, ignored);
}

}  // namespace

std::optional<std::string> obstacle_in_kernel() {
  for (const char* name : {"schedstat", "syscall", "children"}) {
    if (access(fmt::format("/proc/thread-self/{}", name).c_str(), F_OK) != 0)
      return fmt::format("this kernel has no /proc/PID/task/TID/{}", name);
  }
  return {};
}

std::optional<std::string> obstacle_to_sampling(pid_t pid) {
  if (auto obstacle = obstacle_in_kernel()) return obstacle;
  ThreadFiles files(pid, pid);
  if (!files.status().is_alive()) return "there is no such process";
  if (StatusLines(pid)["Tgid"] != std::to_string(pid))
    return "that is a thread's id; give that of its process";
  const std::vector<std::string> command = command_of(pid);
  if (command.empty()) return "it is the kernel's own";
  if (is_recorder(pid)) return "it is `furrow record`; give the program's own id";
  if (BlockedAt where; files.look(where) != ThreadFiles::Sight::kForbidden) return {};
  if (std::atoi(system_files::text_of("/proc/sys/kernel/yama/ptrace_scope").c_str()) > 0)
    return "kernel.yama.ptrace_scope is not 0; use sudo, or start it under `furrow record`";
  return "this user may not read its memory; use sudo, or start it under `furrow record`";
}

Sampler::Sampler(const std::filesystem::path& session, const ring::Control& control,
                 const std::filesystem::path& preload_library, uint32_t rate, Target target)
    : target_(target),
      adopter_(target.adopter, target.adopter),
      shared_{control, control.settings.selection, real_path(preload_library)},
      namer_(session),
      searched_ns_(ring::monotonic_ns()),
      jitter_(static_cast<uint32_t>(getpid())) {
  shared_.poller = File(epoll_create1(EPOLL_CLOEXEC));
  shared_.period_ns = kSecondNs / rate;
  // Often enough to see waits, and to empty the rings.
  shared_.look_ns = std::clamp(shared_.period_ns * 5 / 2, kSecondNs / 1000,
                               std::clamp(shared_.period_ns, kSecondNs / 100, kSecondNs / 10));
  // A program that ends sooner costs nothing.
  next_look_ns_ = searched_ns_ + (target.is_new ? kSecondNs / 200 : 0);
  next_batch_ns_ = searched_ns_ + kBatchNs;
}

void Sampler::choose_way() {
  if (const auto obstacle = obstacle_in_kernel())
    shared_.remark(Notice::kNotSampled, "all threads: " + *obstacle);
  shared_.way = trace::SamplingWay::kPerfEvents;
  const std::optional<std::string> against_events = PerfEvent::obstacle();
  if (!against_events) return;
  shared_.way = trace::SamplingWay::kProc;
  shared_.period_ns = std::max(shared_.period_ns, kSecondNs / kHighestRateWithoutEvents);
  shared_.look_ns = std::min(shared_.period_ns, kSecondNs / 10);
  shared_.why_no_stacks = *against_events;
  if (!target_.allows_ptrace) return;
  if (const std::optional<std::string> against_ptrace = Stopper::obstacle()) {
    shared_.why_no_stacks += ", and " + *against_ptrace;
    return;
  }
  shared_.way = trace::SamplingWay::kPtrace;
  watch(shared_.poller, shared_.stopper.emplace().fd(), kStoppersKey);
}

bool Sampler::work(int fd) {
  if (const int before = std::exchange(watched_fd_, fd); before != fd) {
    epoll_ctl(shared_.poller.fd(), EPOLL_CTL_DEL, before, nullptr);
    watch(shared_.poller, fd, kCallersKey);
  }
  constexpr uint64_t kMsInNs = 1'000'000;
  const uint64_t wait_ns = next_look_ns_ - std::min(next_look_ns_, ring::monotonic_ns());
  std::array<epoll_event, 64> events;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const int count = epoll_wait(shared_.poller.fd(), events.data(), events.size(),
                               static_cast<int>((wait_ns + kMsInNs - 1) / kMsInNs));
  bool is_called = false;
  for (const epoll_event& event :
       std::span(events).first(static_cast<size_t>(std::max(count, 0)))) {
    const uint64_t key = event.data.u64;
    is_called |= key == kCallersKey;
    if (key == kStoppersKey) serve_stopper();
    const auto process = processes_.find(static_cast<pid_t>(key >> 32));
    if (process == processes_.end()) continue;
    const auto thread = process->second.threads.find(static_cast<pid_t>(key));
    if (thread != process->second.threads.end())
      thread->second.drain((event.events & EPOLLHUP) != 0);
  }

  const uint64_t now_ns = ring::monotonic_ns();
  // Being awake already, it spares itself a later waking.
  if (now_ns + shared_.look_ns / 4 < next_look_ns_ || is_called) return is_called;
  const bool is_batch_due = now_ns >= next_batch_ns_ && !namer_.is_busy();
  search(now_ns);
  look(now_ns, is_batch_due);
  if (is_batch_due) hand_over();
  // While threads only compute, their rings do the work, and have room for a longer gap.
  const uint64_t gap_ns = shared_.look_ns * (now_ns - shared_.stirred_ns > kSecondNs / 4 ? 3 : 1);
  // Uneven, so as not to fall into step with the program.
  next_look_ns_ = now_ns + gap_ns * 3 / 4 + jitter_() % (gap_ns / 2);
  return false;
}

void Sampler::finish() {
  if (shared_.stopper) serve_stopper();
  shared_.stopper.reset();
  look(ring::monotonic_ns(), true);
  hand_over();
  namer_.finish();
}

void Sampler::look(uint64_t now_ns, bool is_forced) {
  for (auto each = processes_.begin(); each != processes_.end();) {
    auto& [pid, process] = *each;
    for (auto thread = process.threads.begin(); thread != process.threads.end();) {
      const bool lives = thread->second.look(now_ns, is_forced);
      thread = lives ? std::next(thread) : process.threads.erase(thread);
    }
    if (!process.threads.empty() && !process.threads.contains(process.image->read_through()))
      process.image = std::make_unique<Image>(*process.image, process.threads.begin()->first);
    has_births_ |= process.threads.empty();  // it may have been an exec
    const Image& image = *process.image;
    const bool is_stranger =
        std::exchange(process.checked_image, image.number()) != image.number() && is_recorder(pid);
    each = process.threads.empty() || is_stranger ? processes_.erase(each) : std::next(each);
  }
}

// Finds new threads and children, and then theirs.
void Sampler::search(uint64_t now_ns) {
  const bool is_whole = now_ns >= next_whole_search_ns_;
  has_births_ |= births_.has_new() || is_whole;
  if (!has_births_) searched_ns_ = now_ns;
  if (!has_births_ || !searching_.is_due(now_ns)) return;
  const bool is_first = next_whole_search_ns_ == 0;
  if (is_whole) next_whole_search_ns_ = now_ns + kSecondNs;
  if (is_first) choose_way();
  const uint64_t unseen_ns = is_first && !target_.is_new ? 0 : now_ns - searched_ns_ + 1;
  has_births_ = false;
  searched_ns_ = now_ns;

  searching_.run(2 * shared_.look_ns, [&] {
    auto pids = list_of<pid_t>(processes_, [](const auto& entry) { return entry.first; });
    if (!strangers_.contains(target_.program)) pids.push_back(target_.program);
    adopter_.add_children_to(pids);

    const std::set<pid_t> known_strangers = std::exchange(strangers_, {});
    if (known_strangers.contains(target_.program)) strangers_.insert(target_.program);  // it ended
    for (std::set<pid_t> seen; !pids.empty();) {
      const pid_t pid = pids.back();
      pids.pop_back();
      if (!seen.insert(pid).second) continue;
      if (known_strangers.contains(pid) || !(processes_.contains(pid) || adopt(pid, now_ns))) {
        strangers_.insert(pid);
        continue;
      }
      Process& process = processes_.at(pid);
      for (const pid_t tid : process.list.read()) {
        SampledThread& thread =
            process.threads.try_emplace(tid, shared_, process.image, tid, now_ns, unseen_ns)
                .first->second;
        constexpr size_t kFewThreads = 64;
        if (is_whole || process.threads.size() <= kFewThreads || !thread.is_idle(now_ns) ||
            tid == pid)
          thread.add_children_to(pids);
      }
    }
  });
  if (!File(dup(shared_.poller.fd())))
    shared_.remark(Notice::kNotSampled, "all threads, for lack of descriptors; raise ulimit -Hn");
}

bool Sampler::adopt(pid_t pid, uint64_t now_ns) {
  const ProcessStatus status(pid);
  if (is_recorder(pid) || (!status.is_alive() && ThreadList(pid).read().size() <= 1)) return false;
  // Its parent may have turned into one since the last look.
  if (processes_.contains(status.parent) && is_recorder(status.parent)) return false;
  processes_.emplace(
      pid, Process{std::make_unique<Image>(shared_, pid, now_ns, status.name), ThreadList(pid)});
  return true;
}

void Sampler::serve_stopper() {
  shared_.stopper->serve([this](pid_t tid, const unwind::Registers& registers, bool was_in_kernel) {
    for (auto& [pid, process] : processes_) {
      const auto thread = process.threads.find(tid);
      if (thread != process.threads.end()) thread->second.take_stopped(registers, was_in_kernel);
    }
  });
}

void Sampler::hand_over() {
  next_batch_ns_ = ring::monotonic_ns() + kBatchNs;
  RawBatch& batch = shared_.batch;
  if (shared_.lost_samples != 0)
    batch.remarks.push_back({Notice::kSamplesLost, std::exchange(shared_.lost_samples, 0)});
  batch.retired = shared_.modules.take_unused();
  for (const auto& module : batch.retired) {
    for (auto& [pid, process] : processes_) {
      for (auto& [tid, thread] : process.threads) thread.forget(*module);
    }
  }
  RawBatch full = std::exchange(batch, {});
  batch.number = full.number + 1;
  if (!full.processes.empty() || !full.remarks.empty() || !full.retired.empty())
    namer_.take(std::move(full));
}

}  // namespace furrow::sampler
