#include "record/collector/session_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <new>

#include "base/error.h"
#include "trace/format/format.h"

namespace furrow::collector {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLabelFile = "label";
constexpr const char* kSpentExtension = ".spent";
// With the first chunk's header, whose times and checksums no other stream has.
constexpr size_t kOpeningBytes = sizeof(trace::StreamHeader) + sizeof(trace::ChunkHeader);

std::string folder_prefix() { return fmt::format("furrow-{}-", getuid()); }

std::vector<fs::path> own_folders() {
  std::vector<fs::path> folders;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(shared_memory_root(), ignored)) {
    if (!entry.path().filename().string().starts_with(folder_prefix())) continue;
    // Anyone may make a folder with such a name.
    struct stat status{};
    if (lstat(entry.path().c_str(), &status) == 0 && status.st_uid == getuid())
      folders.push_back(entry.path());
  }
  return folders;
}

[[noreturn]] void fail(int error) {
  throw Error("cannot set up shared memory in {}: {}; name another folder in FURROW_SHM_DIR",
              shared_memory_root().string(), reason(error));
}

}  // namespace

fs::path shared_memory_root() {
  const char* named = std::getenv("FURROW_SHM_DIR");
  return named != nullptr && *named != '\0' ? fs::absolute(named) : "/dev/shm";
}

bool FoundSession::wrote(const fs::path& file) const {
  return !opening.empty() && start_of(file, kOpeningBytes) == opening;
}

std::vector<FoundSession> find_sessions() {
  std::vector<FoundSession> found;
  for (const fs::path& folder : own_folders()) {
    const File control = File::open(folder / ring::kControlFile, O_RDONLY);
    if (!control || folder.extension() == kSpentExtension) continue;
    FoundSession& session = found.emplace_back(FoundSession{folder, control.is_locked_elsewhere()});
    const std::string label = start_of(folder / kLabelFile, kOpeningBytes + PATH_MAX);
    if (label.size() <= kOpeningBytes) continue;
    session.opening = label.substr(0, kOpeningBytes);
    session.stream = label.substr(kOpeningBytes);
  }
  return found;
}

void finish_removals() {
  std::error_code ignored;
  for (const fs::path& folder : own_folders()) {
    if (folder.extension() == kSpentExtension) fs::remove_all(folder, ignored);
  }
}

SessionFolder::SessionFolder(fs::path existing) : path_(std::move(existing)) {
  const File file = File::open(path_ / ring::kControlFile, O_RDWR);
  if (!file) throw Error("cannot open {}: {}", path_.string(), reason());
  if (file.size() == sizeof(ring::Control)) mapping_ = std::make_unique<Mapping>(file, file.size());
  if (!mapping_ || control().protocol != ring::kProtocol)
    throw Error("{} is of another release of Furrow; use the one that recorded", path_.string());
}

SessionFolder::SessionFolder(const ring::Settings& settings) : is_own_(true) {
  std::string name = shared_memory_root() / (folder_prefix() + "XXXXXX");
  if (name.size() > ring::kMaxSessionPathBytes) fail(ENAMETOOLONG);
  if (mkdtemp(name.data()) == nullptr) fail(errno);
  path_ = name;

  // Opened twice, because a mapping would keep the lock alive in whoever inherits it.
  File file = File::open(path_ / ring::kControlFile, O_RDWR | O_CREAT | O_EXCL, 0600);
  int error = file ? posix_fallocate(file.fd(), 0, sizeof(ring::Control)) : errno;
  if (error == 0 && !take_lock()) error = errno;
  if (error != 0) {
    file = File();  // listing the folder takes a descriptor
    remove();
    fail(error);
  }
  mapping_ = std::make_unique<Mapping>(file, sizeof(ring::Control));
  (new (mapping_->data()) ring::Control{})->settings = settings;
}

bool SessionFolder::take_lock() {
  // Whoever only looks whether it is held has it for an instant.
  constexpr int kTries = 200;
  lock_ = File::open(path_ / ring::kControlFile, O_RDONLY);
  for (int tries = 0; lock_ && tries < kTries; ++tries) {
    if (flock(lock_.fd(), LOCK_EX | LOCK_NB) == 0) return true;
    if (errno != EWOULDBLOCK) break;
    usleep(10'000);
  }
  return false;
}

void SessionFolder::label(const fs::path& stream) const {
  const std::string opening = start_of(stream, kOpeningBytes);
  const File file = File::open(path_ / kLabelFile, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  if (opening.size() == kOpeningBytes) static_cast<void>(file.write(opening + stream.native()));
}

std::vector<std::string> SessionFolder::ring_names() const {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_, ignored)) {
    std::string name = entry.path().filename();
    if (name.starts_with(ring::kRingPrefix)) names.push_back(std::move(name));
  }
  std::ranges::sort(names, {}, [](const std::string& name) {
    return std::pair(name.size(), std::string_view(name));
  });
  return names;
}

bool SessionFolder::has_running_processes() const {
  return std::ranges::any_of(ring_names(), [this](const std::string& name) {
    return File::open(path_ / name, O_RDONLY).is_locked_elsewhere();
  });
}

bool SessionFolder::was_deleted() const {
  return access((path_ / ring::kControlFile).c_str(), F_OK) != 0 && errno == ENOENT;
}

void SessionFolder::remove() const {
  if (mapping_) control().closed = 1;
  std::error_code ignored;
  // Renamed first, since half a folder would not say whose it is.
  const fs::path spent = path_.native() + kSpentExtension;
  fs::rename(path_, spent, ignored);
  for (const fs::path& folder : {spent, path_}) {
    if (!fs::remove(folder, ignored)) fs::remove_all(folder, ignored);
  }
}

}  // namespace furrow::collector
