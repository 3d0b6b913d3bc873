#include "record/launch/error_pipe.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

namespace furrow::launch {
namespace {

namespace fs = std::filesystem;

File open_again(int fd, int flags) {
  return File::open(fmt::format("/proc/self/fd/{}", fd), flags | O_NONBLOCK);
}

void let_go() { dup2(File::open("/dev/null", O_WRONLY).fd(), STDERR_FILENO); }

}  // namespace

ErrorPipe::ErrorPipe() { is_held_ = fstat(STDERR_FILENO, &pipe_) == 0 && S_ISFIFO(pipe_.st_mode); }

bool ErrorPipe::is_at(const fs::path& path) const {
  struct stat found{};
  return stat(path.c_str(), &found) == 0 && found.st_dev == pipe_.st_dev &&
         found.st_ino == pipe_.st_ino;
}

// True also where that cannot be told.
bool ErrorPipe::is_open_in(pid_t program) {
  const fs::path process = fmt::format("/proc/{}", program);
  if (is_at(process / "fd" / seen_as_)) return true;
  std::error_code error;
  for (fs::directory_iterator entry(process / "fd", error), end; !error && entry != end;
       entry.increment(error)) {
    if (!is_at(entry->path())) continue;
    seen_as_ = entry->path().filename();
    return true;
  }
  return error || fs::read_symlink(process / "exe", error).empty();  // it has none as it exits
}

void ErrorPipe::follow(pid_t program) {
  if (!is_held_) return;
  // Many programs close it just before they exit, and their summary should still be read.
  constexpr int kLooks = 3;
  looks_without_ = is_open_in(program) ? 0 : looks_without_ + 1;
  if (looks_without_ < kLooks) return;
  is_held_ = false;
  handle_ = open_again(STDERR_FILENO, O_PATH);
  if (handle_) let_go();
}

void ErrorPipe::reopen() const {
  if (!handle_) return;
  const File pipe = open_again(handle_.fd(), O_WRONLY);
  if (pipe && fcntl(pipe.fd(), F_SETFL, 0) == 0) dup2(pipe.fd(), STDERR_FILENO);
}

void ErrorPipe::borrow(const std::function<void()>& write) const {
  reopen();
  write();
  if (handle_) let_go();
}

}  // namespace furrow::launch
