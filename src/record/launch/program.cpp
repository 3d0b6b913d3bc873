#include "record/launch/program.h"

#include <unistd.h>

#include <cstdlib>
#include <sstream>

#include "base/file.h"
#include "base/secrets.h"
#include "common/discovery/program_file.h"

namespace furrow::launch {
namespace {

namespace fs = std::filesystem;

std::string explain(const std::string& name, int error) {
  if (error != ENOENT) return reason(error);
  if (name.find('/') == std::string::npos) {
    if (std::error_code ignored; fs::is_regular_file(name, ignored)) {
      return fmt::format("command not found; to run the one in this folder, write ./{}", name);
    }
    return "command not found in PATH";
  }
  return access(name.c_str(), F_OK) == 0 ? "its interpreter was not found" : reason(error);
}

// 0 if it can be run, else the errno.
int check_runnable(const fs::path& path) {
  if (access(path.c_str(), X_OK) != 0) return errno;
  std::error_code ignored;
  return fs::is_directory(path, ignored) ? EISDIR : 0;
}

}  // namespace

CannotRun::CannotRun(const std::string& name, int error)
    : Error("cannot run {}: {}", without_secrets({name})[0], explain(name, error)),
      exit_status_(error == ENOENT ? 127 : 126) {}

fs::path find_program(const std::string& name) {
  if (name.empty() || name.find('/') != std::string::npos) {
    if (const int error = check_runnable(name); error != 0) throw CannotRun(name, error);
    return name;
  }
  const char* path = std::getenv("PATH");
  std::istringstream folders(std::string(path != nullptr ? path : "/bin:/usr/bin") + ':');
  int error = ENOENT;
  for (std::string folder; std::getline(folders, folder, ':');) {
    fs::path candidate = fs::path(folder.empty() ? "." : folder) / name;
    const int found = check_runnable(candidate);
    if (found == 0) return candidate;
    if (found == EACCES && access(candidate.c_str(), F_OK) == 0) error = found;
  }
  throw CannotRun(name, error);
}

std::optional<std::string> obstacle_to_tracing(const fs::path& program) {
  ProgramPath interpreter;
  const Obstacle obstacle = obstacle_in_file(program.c_str(), interpreter);
  if (!obstacle) return {};
  return fmt::format("{}, which {}",
                     obstacle.is_interpreters ? interpreter.c_str() : program.c_str(),
                     obstacle.reason);
}

}  // namespace furrow::launch
