#include "common/discovery/program_file.h"

#include <elf.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>

#include <cstring>
#include <span>

#include "common/support/brief_file.h"

// The linker's name for this module's own header.
extern "C" [[gnu::visibility("hidden")]] const Elf64_Ehdr __ehdr_start;

namespace furrow {
namespace {

constexpr std::string_view kMixedIds =
    "was started with an effective user or group that is not the real one; make them the same";
constexpr std::string_view kSetuid = "is setuid; run a copy without that bit";
constexpr std::string_view kSetgid = "is setgid; run a copy without that bit";
constexpr std::string_view kCapabilities = "has file capabilities; run a copy without them";
constexpr std::string_view kStatic = "is statically linked; link it dynamically";
constexpr std::string_view kNarrow = "is a 32-bit program; build it for 64 bits";
constexpr std::string_view kForeign = "is for another kind of CPU; build it for this one";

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

}  // namespace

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
    return {reason.empty() ? obstacle_in_rights(path, status) : reason, depth != 0,
            depth == 0 && (reason == kNarrow || reason == kForeign)};
  }
  return {};
}

}  // namespace furrow
