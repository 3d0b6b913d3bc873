#include "preload/obstacle.h"

#include <elf.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>

#include <cstdlib>
#include <cstring>
#include <span>

#include "model/invitation.h"
#include "model/rank.h"
#include "probe/session.h"

// The linker's name for this library's own header.
extern "C" [[gnu::visibility("hidden")]] const Elf64_Ehdr __ehdr_start;

namespace furrow::preload {
namespace {

using probe::BriefFile;

constexpr std::string_view kNoPreload =
    "was started without Furrow in LD_PRELOAD; keep that and FURROW_SESSION in its environment";
constexpr std::string_view kNoSession =
    "was started without FURROW_SESSION; keep that and LD_PRELOAD in its environment";
constexpr std::string_view kSessionOutOfReach =
    "cannot open the folder in FURROW_SESSION, as after a change of user or root; run "
    "`furrow record` after that change";
constexpr std::string_view kLibraryOutOfReach =
    "cannot read Furrow's library in LD_PRELOAD; install Furrow where that program can see it";
constexpr std::string_view kMixedIds =
    "was started with an effective user or group that is not the real one; make them the same";
constexpr std::string_view kSetuid = "is setuid; run a copy without that bit";
constexpr std::string_view kSetgid = "is setgid; run a copy without that bit";
constexpr std::string_view kCapabilities = "has file capabilities; run a copy without them";
constexpr std::string_view kStatic = "is statically linked; link it dynamically";
constexpr std::string_view kNarrow = "is a 32-bit program; build it for 64 bits";
constexpr std::string_view kForeign = "is for another kind of CPU; build it for this one";

bool may_access(const char* path, int mode) {
  return syscall(SYS_faccessat, AT_FDCWD, path, mode) == 0;
}

// Null unless the entry of an environment sets that variable.
const char* value_in(const char* entry, std::string_view variable) {
  for (const char letter : variable) {
    if (*entry++ != letter) return nullptr;
  }
  return *entry == '=' ? entry + 1 : nullptr;
}

const char* first_value(char* const* environment, std::string_view variable) {
  for (; environment != nullptr && *environment != nullptr; ++environment) {
    if (const char* value = value_in(*environment, variable)) return value;
  }
  return nullptr;
}

// Furrow's item of LD_PRELOAD, or nothing. The loader goes by the last setting of a variable.
std::string_view preloaded_library(char* const* environment) {
  std::string_view list;
  for (; environment != nullptr && *environment != nullptr; ++environment) {
    if (const char* value = value_in(*environment, "LD_PRELOAD")) list = value;
  }
  for (const char* item = list.begin(); item < list.end();) {
    const char* end =
        std::find_if(item, list.end(), [](char at) { return at == ':' || at == ' '; });
    if (std::string_view(item, end).ends_with(FURROW_PRELOAD_FILE)) return {item, end};
    item = end + 1;
  }
  return {};
}

// Such a program gets a recorder of its own: see join_job.cpp.
bool is_invited_rank(char* const* environment) {
  return first_value(environment, kInvitationVariable) != nullptr &&
         std::ranges::any_of(kLaunchers, [environment](const Launcher& launcher) {
           return first_value(environment, launcher.number) != nullptr;
         });
}

struct Ids {
  Ids() {
    uid_t saved = 0;
    syscall(SYS_getresuid, &user, &effective_user, &saved);
    syscall(SYS_getresgid, &group, &effective_group, &saved);
  }

  uid_t user = 0;
  uid_t effective_user = 0;
  gid_t group = 0;
  gid_t effective_group = 0;
};

// The loader ignores LD_PRELOAD in a program that has more rights than its real user.
std::string_view obstacle_in_rights(const char* path, const struct stat& status) {
  const Ids ids;
  const bool sets_user = (status.st_mode & S_ISUID) != 0 && status.st_uid != ids.user;
  const bool sets_group = (status.st_mode & S_ISGID) != 0 && (status.st_mode & S_IXGRP) != 0 &&
                          status.st_gid != ids.group;
  const bool has_capabilities =
      ids.user != 0 && syscall(SYS_getxattr, path, "security.capability", nullptr, size_t{0}) > 0;
  if (struct statfs mount{}; (sets_user || sets_group || has_capabilities) &&
                             syscall(SYS_statfs, path, &mount) == 0 &&
                             (mount.f_flags & ST_NOSUID) == 0) {
    if (has_capabilities) return kCapabilities;
    if (syscall(SYS_prctl, PR_GET_NO_NEW_PRIVS, 0L, 0L, 0L, 0L) != 1)
      return sets_user ? kSetuid : kSetgid;
  }
  return ids.user != ids.effective_user || ids.group != ids.effective_group ? kMixedIds : "";
}

template <typename Item>
std::span<Item> read_at(const BriefFile& file, uint64_t offset, std::span<Item> items) {
  const long bytes = syscall(SYS_pread64, file.fd(), items.data(), items.size_bytes(), offset);
  return items.first(static_cast<size_t>(std::max(bytes, 0L)) / sizeof(Item));
}

// The loader has no interpreter either, when it is run as a program. Only it has a soname.
bool has_soname(const BriefFile& file, const Elf64_Phdr& dynamic) {
  Elf64_Dyn entry{};
  for (uint64_t at = 0; at < dynamic.p_filesz; at += sizeof entry) {
    if (read_at<Elf64_Dyn>(file, dynamic.p_offset + at, {&entry, 1}).empty()) break;
    if (entry.d_tag == DT_NULL || entry.d_tag == DT_SONAME) break;
  }
  return entry.d_tag == DT_SONAME;
}

// As much as the kernel reads to tell what a file is.
using FileStart = std::array<char, 256>;

std::string_view obstacle_in_code(const BriefFile& file, const FileStart& start) {
  Elf64_Ehdr header{};
  std::memcpy(&header, start.data(), sizeof header);
  if (!std::string_view(start.data(), start.size()).starts_with(ELFMAG)) return "";
  if (header.e_ident[EI_CLASS] != ELFCLASS64) return kNarrow;
  if (header.e_machine != __ehdr_start.e_machine) return kForeign;

  Elf64_Phdr dynamic{};
  for (uint64_t index = 0; index < header.e_phnum; ++index) {
    Elf64_Phdr segment{};
    const uint64_t offset = header.e_phoff + index * sizeof segment;
    if (offset <= start.size() - sizeof segment) {
      std::memcpy(&segment, &start[offset], sizeof segment);
    } else if (read_at<Elf64_Phdr>(file, offset, {&segment, 1}).empty()) {
      return "";
    }
    if (segment.p_type == PT_INTERP) return "";
    if (segment.p_type == PT_DYNAMIC) dynamic = segment;
  }
  return has_soname(file, dynamic) ? "" : kStatic;
}

// Empty unless it is a script.
std::string_view interpreter_in(const FileStart& start) {
  if (start[0] != '#' || start[1] != '!') return {};
  const auto is_blank = [](char letter) { return letter == ' ' || letter == '\t'; };
  const char* first = std::find_if_not(start.begin() + 2, start.end(), is_blank);
  return {first, std::find_if(first, start.end(), [&](char letter) {
            return is_blank(letter) || letter == '\n' || letter == '\0';
          })};
}

Obstacle obstacle_in_file(const char* path, ProgramPath& interpreter) {
  constexpr int kDeepestScript = 5;  // the kernel's limit
  for (int depth = 0; depth <= kDeepestScript; ++depth) {
    // To open anything else could block, or have effects.
    struct stat status{};
    if (syscall(SYS_newfstatat, AT_FDCWD, path, &status, 0) != 0 || !S_ISREG(status.st_mode)) break;
    const BriefFile file(path, O_RDONLY | O_NONBLOCK);
    FileStart start{};
    if (file.is_open()) file.read(start.data(), start.size());
    if (const std::string_view next = interpreter_in(start); !next.empty()) {
      interpreter.clear();
      path = (interpreter << next).c_str();
      continue;
    }
    const std::string_view reason = obstacle_in_code(file, start);
    return {reason.empty() ? obstacle_in_rights(path, status) : reason, depth != 0};
  }
  return {};
}

[[gnu::noinline]] bool can_open_session(const char* folder) {
  probe::session::Path control;
  control << folder << "/" << ring::kControlFile;
  return may_access(control.c_str(), R_OK | W_OK);
}

bool is_own_session(const char* folder) {
  const probe::session::Path own = probe::session::path_of("");
  return std::string_view(own.c_str(), own.view().size() - 1) == folder;
}

}  // namespace

bool is_runnable(const char* path) {
  struct stat status{};
  return syscall(SYS_newfstatat, AT_FDCWD, path, &status, 0) == 0 && S_ISREG(status.st_mode) &&
         (status.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)) != 0;
}

bool search_path(const char* name, ProgramPath& found) {
  const char* folders = first_value(environ, "PATH");
  if (folders == nullptr) folders = "/bin:/usr/bin";
  for (const char* end = folders;; folders = ++end) {
    while (*end != ':' && *end != '\0') ++end;
    found.clear();
    found << std::string_view(folders, end) << (end == folders ? "" : "/") << name;
    if (may_access(found.c_str(), X_OK) && is_runnable(found.c_str())) return true;
    if (*end == '\0') return false;
  }
}

Obstacle find_obstacle(const char* path, char* const* environment, ProgramPath& interpreter) {
  const char* session = first_value(environment, ring::kSessionVariable);
  const bool has_session = session != nullptr && can_open_session(session);
  if (has_session && !is_own_session(session)) return {};  // a nested recording answers for it
  if (const Obstacle obstacle = obstacle_in_file(path, interpreter)) return obstacle;

  const std::string_view library = preloaded_library(environment);
  if (library.empty()) return {kNoPreload};
  if (!has_session && !is_invited_rank(environment))
    return {session == nullptr ? kNoSession : kSessionOutOfReach};
  interpreter.clear();
  if (library.starts_with('/') && !may_access((interpreter << library).c_str(), R_OK))
    return {kLibraryOutOfReach};
  return {};
}

std::string_view refused_library(const Obstacle& obstacle, char* const* environment) {
  const std::string_view library = preloaded_library(environment);
  if (obstacle.reason == kNarrow || obstacle.reason == kForeign) return library;
  ProgramPath path;
  return library.starts_with('/') && !may_access((path << library).c_str(), R_OK) ? library : "";
}

}  // namespace furrow::preload
