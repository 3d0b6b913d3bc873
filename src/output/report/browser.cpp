#include "output/report/browser.h"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "base/error.h"
#include "base/file.h"

namespace furrow::report {
namespace {

// In a session of its own, so that Ctrl-C ends the server and leaves the browser. Returns an errno.
int start_detached(std::string program, std::string argument) {
  sigset_t ignored_here;
  sigemptyset(&ignored_here);
  sigaddset(&ignored_here, SIGPIPE);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &ignored_here);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  const std::array<char*, 3> words = {program.data(), argument.data(), nullptr};
  const int error = posix_spawnp(nullptr, words[0], &files, &attributes, words.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  return error;
}

}  // namespace

BrowserLaunch::BrowserLaunch(const std::string& url) {
  constexpr std::string_view kSuffix = ".html";
  std::error_code no_folder;  // then the working folder serves
  path_ = std::filesystem::temp_directory_path(no_folder) / "furrow-view-XXXXXX" += kSuffix;
  const File file(mkostemps(path_.data(), kSuffix.size(), O_CLOEXEC));
  if (!file) throw Error("cannot write {}: {}; open the address yourself", path_, reason());
  const std::string forward =
      fmt::format(R"(<!doctype html><meta http-equiv="refresh" content="0; url={}">)", url);
  const int error = file.write(forward) ? start_detached("xdg-open", path_) : errno;
  if (error != 0) {
    unlink(path_.c_str());
    throw Error("cannot open a browser with xdg-open: {}; open the address yourself",
                reason(error));
  }
}

BrowserLaunch::~BrowserLaunch() { unlink(path_.c_str()); }

}  // namespace furrow::report
