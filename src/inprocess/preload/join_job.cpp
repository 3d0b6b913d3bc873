#include <sys/auxv.h>
#include <sys/stat.h>

#include <climits>
#include <cstring>

#include "common/model/invitation.h"
#include "common/model/rank.h"
#include "common/ring/session.h"
#include "inprocess/preload/launcher.h"
#include "inprocess/preload/variables.h"
#include "inprocess/support/system.h"

namespace furrow::preload {
namespace {

constexpr const char* kOwnProgram = "/proc/self/exe";

bool needs_own_supervisor() {
  const Launcher* launcher = launcher_in_environment();
  // Under Slurm, MPI's launchers start their daemons as if those were ranks.
  if (launcher == nullptr || is_launchers_daemon(program_invocation_short_name)) return false;
  const char* session = std::getenv(ring::kSessionVariable);
  const bool has_session = session != nullptr && access(session, F_OK) == 0;
  return !has_session || (rank_given_by(*launcher).of > 1 && !launcher->is_convention);
}

// By the name that it was started with, unless that is a script's.
const char* find_own_program(std::array<char, PATH_MAX>& buffer) {
  const auto* given = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  struct stat named{};
  struct stat running{};
  if (given != nullptr && std::strchr(given, '/') != nullptr && stat(given, &named) == 0 &&
      stat(kOwnProgram, &running) == 0 && named.st_dev == running.st_dev &&
      named.st_ino == running.st_ino) {
    return given;
  }
  return readlink(kOwnProgram, buffer.data(), buffer.size() - 1) > 0 ? buffer.data() : nullptr;
}

// More than the kernel lets a program have, and only what is used takes memory.
struct Command {
  std::array<char, 8 << 20> text;
  std::array<const char*, 1 << 20> words;
  std::array<char, PATH_MAX> program;
};

void start_supervisor(std::string_view invitation, Command& command) {
  const size_t colon = invitation.find(':');
  const char* program = find_own_program(command.program);
  if (colon == std::string_view::npos || program == nullptr) return;
  const char* furrow = &invitation[colon + 1];
  char* const terms = command.text.data();
  char* const arguments = std::copy_n(invitation.begin(), colon, terms) + 1;
  char* end = arguments;
  {
    const BriefFile file("/proc/self/cmdline", O_RDONLY);
    while (const size_t got = file.read(end, static_cast<size_t>(&command.text.back() - end))) {
      end += got;
    }
  }
  if (end == arguments) return;

  const char** word = command.words.data();
  for (const char* own :
       {furrow, "record", kJoinFlag, static_cast<const char*>(terms), "--", program})
    *word++ = own;
  for (const char* at = arguments; at < end; at += std::strlen(at) + 1) *word++ = at;
  const char** const environment = ++word;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (value_in(*entry, kInvitationVariable) == nullptr &&
        value_in(*entry, ring::kSessionVariable) == nullptr)
      *word++ = *entry;
  }
  syscall(SYS_execve, furrow, command.words.data(), environment);
}

}  // namespace

void join_job() {
  const char* invitation = secure_getenv(kInvitationVariable);
  if (invitation == nullptr || !needs_own_supervisor()) return;
  // If this fails the program runs on, and a reader names its rank as missing.
  void* memory = map_zeros(sizeof(Command));
  if (memory == nullptr) return;
  start_supervisor(invitation, *static_cast<Command*>(memory));
  munmap(memory, sizeof(Command));
}

}  // namespace furrow::preload
