#include "collector/session_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <new>

#include "base/error.h"

namespace furrow::collector {
namespace {

namespace fs = std::filesystem;

std::string folder_prefix() { return fmt::format("furrow-{}-", getuid()); }

[[noreturn]] void fail(int error) {
  throw Error("cannot set up shared memory in {}: {}; name another folder in FURROW_SHM_DIR",
              shared_memory_root().string(), reason(error));
}

}  // namespace

fs::path shared_memory_root() {
  const char* named = std::getenv("FURROW_SHM_DIR");
  return named != nullptr && *named != '\0' ? fs::absolute(named) : "/dev/shm";
}

std::vector<fs::path> stale_sessions() {
  std::vector<fs::path> stale;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(shared_memory_root(), ignored)) {
    if (!entry.path().filename().string().starts_with(folder_prefix())) continue;
    const File control = File::open(entry.path() / ring::kControlFile, O_RDONLY);
    if (control && !control.is_locked_elsewhere()) stale.push_back(entry.path());
  }
  return stale;
}

SessionFolder::SessionFolder(const ring::Settings& settings) {
  std::string name = shared_memory_root() / (folder_prefix() + "XXXXXX");
  if (name.size() > ring::kMaxSessionPathBytes) fail(ENAMETOOLONG);
  if (mkdtemp(name.data()) == nullptr) fail(errno);
  path_ = name;

  // Opened twice, because a mapping would keep the lock alive in whoever inherits it.
  const File file = File::open(path_ / ring::kControlFile, O_RDWR | O_CREAT | O_EXCL, 0600);
  int error = file ? posix_fallocate(file.fd(), 0, sizeof(ring::Control)) : errno;
  if (error == 0) {
    lock_ = File::open(path_ / ring::kControlFile, O_RDONLY);
    if (!lock_ || flock(lock_.fd(), LOCK_EX) != 0) error = errno;
  }
  if (error != 0) {
    remove();
    fail(error);
  }
  mapping_ = std::make_unique<Mapping>(file, sizeof(ring::Control));
  (new (mapping_->data()) ring::Control{})->settings = settings;
}

void SessionFolder::remove() const {
  if (mapping_) control().closed = 1;
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace furrow::collector
