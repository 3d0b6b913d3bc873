#include "record/launch/helper.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "base/error.h"

namespace furrow::launch {

void Channel::send(std::string_view message, bool wait) const {
  ::send(fd(), message.data(), message.size(), MSG_NOSIGNAL | (wait ? 0 : MSG_DONTWAIT));
}

std::optional<std::string> Channel::receive(bool wait) {
  std::array<char, 4096> buffer;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  ssize_t got = 0;
  // An end that closes with messages unread is reported once, ahead of its own last words.
  do {
    got = recv(fd(), buffer.data(), buffer.size(), wait ? 0 : MSG_DONTWAIT);
  } while (got < 0 && (errno == EINTR || errno == ECONNRESET));
  if (got > 0) return std::string(buffer.data(), static_cast<size_t>(got));
  closed_ = got == 0 || errno != EAGAIN;
  return std::nullopt;
}

void use_any_core() {
  cpu_set_t all;
  std::memset(&all, 0xff, sizeof all);
  sched_setaffinity(0, sizeof all, &all);  // the kernel keeps it within the job's own
}

void settle_in(bool is_rank) {
  setpgid(0, 0);
  if (is_rank) use_any_core();
  unsetenv("DEBUGINFOD_URLS");  // or libdw would keep the program waiting for a download
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

sigset_t all_signals() {
  sigset_t all;
  sigfillset(&all);
  return all;
}

sigset_t signal_set(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

bool is_pending(int signal) {
  sigset_t pending;
  sigpending(&pending);
  return sigismember(&pending, signal) == 1;
}

void drop_descriptors(std::initializer_list<int> standard, std::vector<int> keep) {
  {
    const File null = File::open("/dev/null", O_RDWR);
    for (const int fd : standard) dup2(null.fd(), fd);
  }
  std::vector<int> open;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    open.push_back(std::stoi(entry.path().filename()));
  }
  std::ranges::sort(keep);
  for (const int fd : open) {
    if (fd > STDERR_FILENO && !std::ranges::binary_search(keep, fd)) close(fd);
  }
}

Helper::Helper(const char* name, std::initializer_list<int> keep,
               const std::function<void(Channel&)>& body) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error("cannot start {}: {}", name, reason());
  }
  channel_ = Channel(File(ends[0]));
  Channel other_end{File(ends[1])};

  // A fork with no SIGCHLD at its end, which is what hides the child from wait().
  pid_ = static_cast<pid_t>(syscall(SYS_clone, 0, 0, 0, 0, 0));
  if (pid_ < 0) throw Error("cannot start {}: {}", name, reason());
  if (pid_ != 0) return;

  channel_ = Channel(File());  // first, since finding the others takes a free descriptor
  int status = 0;
  try {
    const sigset_t all = all_signals();
    sigprocmask(SIG_BLOCK, &all, nullptr);
    prctl(PR_SET_NAME, name);
    std::vector<int> kept(keep);
    kept.push_back(other_end.fd());
    drop_descriptors({STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}, kept);
    body(other_end);
  } catch (const std::exception& error) {
    other_end.send(error.what());
    status = 1;
  }
  _exit(status);
}

void Helper::continue_if_stopped() const {
  if (pid_ > 0) kill(pid_, SIGCONT);
}

std::optional<std::string> Helper::await_message() {
  for (pollfd line{channel_.fd(), POLLIN, 0}; poll(&line, 1, kLookEveryMs) == 0;)
    continue_if_stopped();
  return channel_.receive(true);
}

int Helper::join() {
  channel_ = Channel(File());
  while (pid_ > 0) {
    const bool has_news = waitpid(pid_, &status_, static_cast<int>(__WCLONE) | WUNTRACED) > 0;
    if (has_news ? !WIFSTOPPED(status_) : errno != EINTR) break;
    continue_if_stopped();
  }
  pid_ = 0;
  return status_;
}

}  // namespace furrow::launch
