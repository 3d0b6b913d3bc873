#include "base/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

namespace furrow {

File::~File() {
  if (fd_ < 0) return;
  const int error = errno;
  close(fd_);
  errno = error;
}

File File::open(const std::filesystem::path& path, int flags, unsigned mode) {
  return File(::open(path.c_str(), flags | O_CLOEXEC, mode));
}

File File::unnamed_in(const std::filesystem::path& folder) {
  std::string name = folder / ".furrow-part-XXXXXX";
  File file(mkostemp(name.data(), O_CLOEXEC));
  if (file) unlink(name.c_str());
  return file;
}

uint64_t File::size() const {
  struct stat status{};
  return fstat(fd_, &status) == 0 ? static_cast<uint64_t>(status.st_size) : 0;
}

size_t File::read_at(uint64_t offset, std::span<char> buffer) const {
  size_t done = 0;
  while (done < buffer.size()) {
    const ssize_t got =
        pread(fd_, &buffer[done], buffer.size() - done, static_cast<off_t>(offset + done));
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) break;
    done += static_cast<size_t>(got);
  }
  return done;
}

bool File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t put = ::write(fd_, bytes.data(), bytes.size());
    if (put < 0 && errno == EINTR) continue;
    if (put < 0) return false;
    bytes.remove_prefix(static_cast<size_t>(put));
  }
  return true;
}

bool File::is_locked_elsewhere() const {
  if (flock(fd_, LOCK_SH | LOCK_NB) != 0) return errno == EWOULDBLOCK;
  flock(fd_, LOCK_UN);
  return false;
}

std::string start_of(const std::filesystem::path& path, uint64_t most_bytes) {
  const File file = File::open(path, O_RDONLY | O_NONBLOCK);
  std::string bytes(std::min(file.size(), most_bytes), '\0');
  bytes.resize(file.read_at(0, bytes));
  return bytes;
}

Mapping::Mapping(const File& file, size_t bytes)
    : data_(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.fd(), 0)), bytes_(bytes) {
  if (data_ == MAP_FAILED) throw Error("cannot map shared memory: {}", reason());
}

Mapping::~Mapping() { munmap(data_, bytes_); }

}  // namespace furrow
