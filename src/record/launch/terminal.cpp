#include "record/launch/terminal.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "base/file.h"

namespace furrow::launch {
namespace {

File own_terminal() { return File::open("/dev/tty", O_RDONLY | O_NONBLOCK); }

bool move_foreground(pid_t from, pid_t to) {
  const File terminal = own_terminal();
  return terminal && tcgetpgrp(terminal.fd()) == from && tcsetpgrp(terminal.fd(), to) == 0;
}

}  // namespace

Terminal::Terminal() {
  std::error_code ignored;
  is_job_of_its_own_ = getpgrp() == getpid() && own_terminal() &&
                       !std::filesystem::is_fifo("/proc/self/fd/1", ignored) &&
                       !std::filesystem::is_fifo("/proc/self/fd/2", ignored);
}

bool Terminal::hand_to(pid_t program) {
  if (!has_moved_group(program) || !move_foreground(getpgrp(), program)) return false;
  was_handed_ = true;
  killpg(program, SIGCONT);  // those that have touched the terminal meanwhile were stopped
  return true;
}

void Terminal::take_back_from(pid_t program) const {
  if (was_handed_) move_foreground(program, getpgrp());
}

bool has_moved_group(pid_t program) {
  return getpgrp() == getpid() && getpgid(program) == program && getsid(program) == getsid(0);
}

}  // namespace furrow::launch
