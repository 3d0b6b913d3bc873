#include "inprocess/preload/obstacle.h"

#include <sys/stat.h>

#include "common/model/invitation.h"
#include "common/model/rank.h"
#include "inprocess/preload/variables.h"
#include "inprocess/recorder/session.h"

namespace furrow::preload {
namespace {

constexpr std::string_view kNoPreload =
    "was started without Furrow in LD_PRELOAD; keep that and FURROW_SESSION in its environment";
constexpr std::string_view kNoSession =
    "was started without FURROW_SESSION; keep that and LD_PRELOAD in its environment";
constexpr std::string_view kSessionOutOfReach =
    "cannot open the folder in FURROW_SESSION, as after a change of user or root; run "
    "`furrow record` after that change";
constexpr std::string_view kLibraryOutOfReach =
    "cannot read Furrow's library in LD_PRELOAD; install Furrow where that program can see it";

bool may_access(const char* path, int mode) {
  return syscall(SYS_faccessat, AT_FDCWD, path, mode) == 0;
}

// Furrow's item of LD_PRELOAD, or nothing.
std::string_view preloaded_library(char* const* environment) {
  const char* entry = last_entry_of("LD_PRELOAD", environment);
  const std::string_view list = entry != nullptr ? value_in(entry, "LD_PRELOAD") : "";
  for (const char* item = list.begin(); item < list.end();) {
    const char* end =
        std::find_if(item, list.end(), [](char at) { return at == ':' || at == ' '; });
    if (std::string_view(item, end).ends_with(FURROW_PRELOAD_FILE)) return {item, end};
    item = end + 1;
  }
  return {};
}

// Such a program gets a supervisor of its own: see join_job.cpp.
bool is_invited_rank(char* const* environment) {
  return entry_of(kInvitationVariable, environment) != nullptr &&
         std::ranges::any_of(kLaunchers, [environment](const Launcher& launcher) {
           return entry_of(launcher.number, environment) != nullptr;
         });
}

[[gnu::noinline]] bool can_open_session(const char* folder) {
  recorder::session::Path control;
  control << folder << "/" << ring::kControlFile;
  return may_access(control.c_str(), R_OK | W_OK);
}

bool is_own_session(const char* folder) {
  const recorder::session::Path own = recorder::session::path_of("");
  return std::string_view(own.c_str(), own.view().size() - 1) == folder;
}

}  // namespace

bool is_runnable(const char* path) {
  struct stat status{};
  return syscall(SYS_newfstatat, AT_FDCWD, path, &status, 0) == 0 && S_ISREG(status.st_mode) &&
         (status.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)) != 0;
}

bool search_path(const char* name, ProgramPath& found) {
  const char* folders = value_of("PATH", environ);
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
  const char* session = value_of(ring::kSessionVariable, environment);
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
  if (obstacle.is_better_without_library) return library;
  ProgramPath path;
  return library.starts_with('/') && !may_access((path << library).c_str(), R_OK) ? library : "";
}

}  // namespace furrow::preload
