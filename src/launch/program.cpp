#include "launch/program.h"

#include <fcntl.h>
#include <gelf.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>
#include <sstream>

#include "base/file.h"
#include "base/secrets.h"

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

std::optional<std::string_view> elf_obstacle(const fs::path& program) {
  const File file = File::open(program, O_RDONLY);
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(elf_begin(file.fd(), ELF_C_READ, nullptr),
                                                     elf_end);
  size_t segments = 0;
  if (elf_kind(elf.get()) != ELF_K_ELF || elf_getphdrnum(elf.get(), &segments) != 0) return {};
  if (gelf_getclass(elf.get()) != ELFCLASS64) return "is a 32-bit program; build it for 64 bits";
  for (int index = 0; index < static_cast<int>(segments); ++index) {
    GElf_Phdr segment;
    if (gelf_getphdr(elf.get(), index, &segment) != nullptr && segment.p_type == PT_INTERP)
      return {};
  }
  if (program.filename().string().starts_with("ld-")) return {};  // the loader itself
  return "is statically linked; link it dynamically";
}

std::optional<std::string_view> privilege_obstacle(const fs::path& program) {
  // In these cases the kernel grants nothing, and the program is an ordinary one.
  struct statvfs mount{};
  if (statvfs(program.c_str(), &mount) == 0 && (mount.f_flag & ST_NOSUID) != 0) return {};
  const bool may_change_user = prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1;
  struct stat status{};
  if (stat(program.c_str(), &status) != 0) return {};
  if (may_change_user && (status.st_mode & S_ISUID) != 0 && status.st_uid != getuid()) {
    return "is setuid; record a copy without that bit";
  }
  if (may_change_user && (status.st_mode & S_ISGID) != 0 && status.st_gid != getgid()) {
    return "is setgid; record a copy without that bit";
  }
  if (getuid() != 0 && getxattr(program.c_str(), "security.capability", nullptr, 0) > 0) {
    return "has file capabilities; record a copy without them";
  }
  return {};
}

// The file that the kernel loads, which for a script is its interpreter.
fs::path loaded_for(fs::path program) {
  constexpr int kMostInterpreters = 5;
  for (int depth = 0; depth < kMostInterpreters; ++depth) {
    std::string line(256, '\0');
    line.resize(File::open(program, O_RDONLY | O_NONBLOCK).read_at(0, line));
    std::string interpreter;
    if (!line.starts_with("#!") ||
        !(std::istringstream(line.substr(2, line.find('\n') - 2)) >> interpreter)) {
      break;
    }
    program = interpreter;
  }
  return program;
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
  const fs::path loaded = loaded_for(program);
  auto obstacle = privilege_obstacle(loaded);
  if (!obstacle) obstacle = elf_obstacle(loaded);
  if (!obstacle) return {};
  return fmt::format("{}, which {}", loaded.string(), *obstacle);
}

}  // namespace furrow::launch
