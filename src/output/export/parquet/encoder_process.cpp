#include "output/export/parquet/encoder_process.h"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "base/error.h"

namespace furrow::output::columns {
namespace {

std::filesystem::path encoder_program() {
  const auto prefix = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  std::filesystem::path program = prefix / FURROW_PARQUET_PROGRAM;
  if (access(program.c_str(), F_OK) == 0) return program;
  throw Error(
      "Parquet needs Apache Arrow, which this Furrow lacks; with micromamba on the PATH, run "
      "`scripts/setup build` in Furrow's source and build again");
}

}  // namespace

EncoderProcess::EncoderProcess(std::string argument, std::string failure)
    : failure_(std::move(failure)) {
  std::string program = encoder_program();
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw Error("{}: {}", failure_, reason());
  socket_ = File(ends[0]);
  const File theirs(ends[1]);

  std::signal(SIGCHLD, SIG_DFL);  // if it came ignored, the exit status would be lost
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_adddup2(&actions, theirs.fd(), fd);
  const std::array<char*, 3> words = {program.data(), argument.data(), nullptr};
  const int error = posix_spawn(&pid_, program.c_str(), &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw Error("cannot start {}: {}", program, reason(error));
}

EncoderProcess::~EncoderProcess() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  wait();
}

void EncoderProcess::send(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket_.fd(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent >= 0) {
      bytes = bytes.subspan(static_cast<size_t>(sent));
    } else if (errno != EINTR) {
      const std::string cause = reason();
      finish();  // which throws the encoder's own account, if it has one
      throw Error("{}: {}", failure_, cause);
    }
  }
}

std::string EncoderProcess::finish() {
  shutdown(socket_.fd(), SHUT_WR);
  std::string said;
  std::array<char, 512> piece{};
  for (ssize_t count = 0;
       (count = TEMP_FAILURE_RETRY(read(socket_.fd(), piece.data(), piece.size()))) > 0;) {
    said.append(piece.data(), static_cast<size_t>(count));
  }
  while (said.ends_with('\n')) said.pop_back();
  const int status = wait();
  if (status == 0) return said;
  if (WIFSIGNALED(status))
    throw Error("{}: furrow-parquet was ended by signal {}", failure_, WTERMSIG(status));
  throw Error("{}: {}", failure_, said);
}

int EncoderProcess::wait() {
  int status = W_EXITCODE(1, 0);
  const pid_t pid = std::exchange(pid_, 0);
  TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
  return status;
}

}  // namespace furrow::output::columns
