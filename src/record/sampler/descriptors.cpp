#include "record/sampler/descriptors.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/file.h"
#include "base/text.h"

namespace furrow::sampler {
namespace {

using trace::ThreadState;

// By how its link in /proc starts.
constexpr auto kDescriptorKinds = std::to_array<std::pair<std::string_view, ThreadState>>({
    {"socket:", ThreadState::kSocket},
    {"pipe:", ThreadState::kPipe},
    {"anon_inode:[eventfd]", ThreadState::kPeers},
    {"anon_inode:[timerfd]", ThreadState::kSleep},
    {"anon_inode:[pidfd]", ThreadState::kChild},
    {"pidfd:", ThreadState::kChild},
    {"anon_inode:sync_file", ThreadState::kDevice},
    {"/dev/nvidia", ThreadState::kDevice},
    {"/dev/kfd", ThreadState::kDevice},
    {"/dev/dri/", ThreadState::kDevice},
    {"/dev/dxg", ThreadState::kDevice},
    {"/dev/infiniband/", ThreadState::kSocket},
    {"/dev/pts/", ThreadState::kTerminal},
    {"/dev/ptmx", ThreadState::kTerminal},
    {"/dev/tty", ThreadState::kTerminal},
    {"/dev/console", ThreadState::kTerminal},
});

// The most telling first. An event loop also watches a pipe or a timer, only to be woken.
constexpr std::array kPrecedence = {
    ThreadState::kSocket, ThreadState::kDevice, ThreadState::kTerminal,
    ThreadState::kPipe,   ThreadState::kChild,  ThreadState::kFile,
    ThreadState::kPeers,  ThreadState::kOther,  ThreadState::kSleep};

}  // namespace

ThreadState state_of_descriptor(pid_t pid, int descriptor) {
  const std::string link = fmt::format("/proc/{}/fd/{}", pid, descriptor);
  std::array<char, 32> start{};
  const ssize_t bytes = readlink(link.c_str(), start.data(), start.size());
  if (bytes <= 0) return ThreadState::kOther;
  const std::string_view target(start.data(), static_cast<size_t>(bytes));
  for (const auto& [kind, state] : kDescriptorKinds) {
    if (target.starts_with(kind)) return state;
  }
  // A file server is not asked: it may be what keeps the thread waiting.
  struct statx status{};
  if (!target.starts_with('/') ||
      statx(AT_FDCWD, link.c_str(), AT_STATX_DONT_SYNC, STATX_TYPE, &status) != 0) {
    return target.starts_with('/') ? ThreadState::kFile : ThreadState::kOther;
  }
  if (S_ISFIFO(status.stx_mode)) return ThreadState::kPipe;
  return S_ISCHR(status.stx_mode) ? ThreadState::kOther : ThreadState::kFile;
}

ThreadState state_of_descriptors(pid_t pid, std::span<const int> descriptors) {
  auto best = std::prev(kPrecedence.end());
  for (const int descriptor : descriptors.first(std::min(descriptors.size(), kMostDescriptors))) {
    best = std::min(best, std::ranges::find(kPrecedence, state_of_descriptor(pid, descriptor)));
    if (best == kPrecedence.begin()) break;
  }
  return *best;
}

ThreadState state_of_epoll(pid_t pid, int epoll) {
  constexpr std::string_view kKey = "\ntfd:";
  const File file = File::open(fmt::format("/proc/{}/fdinfo/{}", pid, epoll), O_RDONLY);
  if (!file) return ThreadState::kOther;
  std::array<char, 2048> buffer{};
  std::string_view text(buffer.data(), file.read_at(0, buffer));
  text = text.substr(0, text.rfind('\n'));  // the last line may be cut

  std::vector<int> descriptors;
  for (size_t at = 0; (at = text.find(kKey)) != std::string_view::npos;) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ', at + kKey.size())));
    if (int descriptor = 0; take_number(text, descriptor)) descriptors.push_back(descriptor);
  }
  return state_of_descriptors(pid, descriptors);
}

}  // namespace furrow::sampler
