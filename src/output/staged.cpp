#include "output/staged.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <mutex>
#include <set>
#include <thread>

#include "base/error.h"
#include "base/file.h"
#include "base/permissions.h"
#include "trace/format/format.h"

namespace furrow::output {
namespace {

namespace fs = std::filesystem;

struct StagedPaths {
  std::mutex mutex;
  std::set<fs::path> paths;
};

StagedPaths& staged_paths() {
  static auto* const all = new StagedPaths;  // the thread that waits for signals outlives main
  return *all;
}

fs::path beside(const fs::path& path, std::string_view purpose) {
  constexpr size_t kKeptBytes = 200;  // so that a name which is barely allowed has room to grow
  std::string name = path.filename();
  name.erase(0, name.size() - std::min(name.size(), kKeptBytes));
  return path.parent_path() / fmt::format("{}.{}.{}", name, getpid(), purpose);
}

// Any file in a trace's folder that is named like a stream is read as one.
bool is_part_of(const trace::Trace& source, const fs::path& path) {
  std::error_code ignored;
  const fs::path folder = path.extension() == trace::kStreamExtension
                              ? fs::absolute(path, ignored).parent_path()
                              : path;
  return std::ranges::any_of(source.streams, [&](const trace::Stream& stream) {
    return fs::equivalent(stream.path, path, ignored) ||
           fs::equivalent(stream.path.parent_path(), folder, ignored);
  });
}

bool is_within(const fs::path& path, const fs::path& whole) {
  std::error_code ignored;
  for (fs::path at = fs::weakly_canonical(fs::absolute(path, ignored), ignored);
       at.has_relative_path(); at = at.parent_path()) {
    if (fs::equivalent(at, whole, ignored)) return true;
  }
  return false;
}

fs::path outside_of(const trace::Trace& source, const fs::path& destination) {
  if (!destination.empty()) refuse_part_of(source, destination);
  return destination;
}

}  // namespace

void refuse_part_of(const trace::Trace& trace, const fs::path& destination) {
  if (is_part_of(trace, destination))
    throw Error("{} is part of the trace; choose another name with -o", destination.string());
  for (const fs::path& input : trace.inputs) {
    if (is_within(input, destination) || is_within(destination, input))
      throw Error("{} is being read; choose another name with -o", destination.string());
  }
}

Staged::Staged(const fs::path& destination, const trace::Trace& source, IsOurs is_ours)
    : Staged(outside_of(source, destination), std::move(is_ours)) {}

Staged::Staged(const fs::path& destination, IsOurs is_ours)
    : destination_(destination), is_ours_(std::move(is_ours)) {
  std::error_code error;
  if (destination == "-")
    throw Error("this format cannot go to standard output; name a {} with -o",
                is_ours_ ? "folder" : "file");
  if (destination.empty()) throw Error("the output's name is empty; give one with -o");
  if (is_ours_ && !destination_.has_filename()) destination_ = destination_.parent_path();
  if (fs::is_symlink(destination_, error) || fs::is_directory(destination_, error)) {
    destination_ = fs::weakly_canonical(destination_, error);
  }
  check_destination();

  const fs::path path = beside(destination_, "partial");
  // Private, until it gets the permissions of what it replaces.
  const mode_t allowed = fs::exists(destination_, error) ? S_IRWXU : ACCESSPERMS;
  const std::lock_guard lock(staged_paths().mutex);
  if (is_ours_ ? mkdir(path.c_str(), allowed) != 0
               : !File::open(path, O_WRONLY | O_CREAT | O_EXCL, allowed & DEFFILEMODE)) {
    throw Error("cannot write {}: {}", destination.string(), reason());
  }
  staged_paths().paths.insert(path_ = path);
}

Staged::~Staged() {
  const std::lock_guard lock(staged_paths().mutex);
  std::error_code ignored;
  if (staged_paths().paths.erase(path_) != 0) fs::remove_all(path_, ignored);
}

void Staged::check_destination() const {
  std::error_code error;
  if (!fs::exists(destination_, error)) return;
  const std::string name = destination_.string();
  if (!is_ours_) {
    if (fs::is_directory(destination_, error))
      throw Error("{} is a folder; name a file with -o", name);
    if (!fs::is_regular_file(destination_, error))
      throw Error("{} is not a plain file, which this format needs; name one with -o", name);
  } else if (!fs::is_directory(destination_, error)) {
    throw Error("{} is a file, and this format is a folder; choose another name with -o", name);
  } else if (!fs::is_empty(destination_, error) && !is_ours_(destination_)) {
    throw Error("{} holds other things than an export of this kind; choose another folder with -o",
                name);
  }
}

void Staged::commit() {
  check_destination();
  const std::lock_guard lock(staged_paths().mutex);
  copy_all_permissions(destination_, path_);
  const fs::path earlier = beside(destination_, "replaced");
  const bool has_earlier = is_ours_ && rename(destination_.c_str(), earlier.c_str()) == 0;
  if (rename(path_.c_str(), destination_.c_str()) != 0) {
    const std::string cause = reason();
    if (has_earlier) rename(earlier.c_str(), destination_.c_str());
    throw Error("cannot write {}: {}", destination_.string(), cause);
  }
  staged_paths().paths.erase(path_);
  std::error_code ignored;
  if (has_earlier) fs::remove_all(earlier, ignored);
}

void clean_up_on_signals() {
  std::signal(SIGXFSZ, SIG_IGN);  // a write then fails, as on a full disk
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    if (sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_DFL)
      sigaddset(&signals, number);
  }
  sigset_t before;
  pthread_sigmask(SIG_BLOCK, &signals, &before);
  try {
    std::thread([signals] {
      int number = 0;
      sigwait(&signals, &number);
      staged_paths().mutex.lock();
      std::error_code ignored;
      for (const fs::path& path : staged_paths().paths) {
        // Renamed first, so that a library that is still at work makes nothing more in it.
        const fs::path doomed = beside(path, "removed");
        fs::rename(path, doomed, ignored);
        fs::remove_all(doomed, ignored);
      }
      pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
      raise(number);
    }).detach();
  } catch (const std::system_error&) {
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }
}

}  // namespace furrow::output
