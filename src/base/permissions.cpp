#include "base/permissions.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <string>

namespace furrow {

namespace fs = std::filesystem;

void copy_permissions(const fs::path& from, const fs::path& to) {
  struct stat old{};
  if (stat(from.c_str(), &old) != 0) return;
  mode_t mode = old.st_mode & ALLPERMS;
  const bool has_group = chown(to.c_str(), old.st_uid, old.st_gid) == 0 ||
                         chown(to.c_str(), static_cast<uid_t>(-1), old.st_gid) == 0;
  // Another group gets no more than everybody had.
  if (!has_group) mode &= ~mode_t{S_IRWXG} | (mode & S_IRWXO) << 3;

  // With an access list, the mode's group bits are only a cap on the list's entries.
  constexpr const char* kAccessList = "system.posix_acl_access";
  std::string list(XATTR_SIZE_MAX, '\0');
  const ssize_t bytes = getxattr(from.c_str(), kAccessList, list.data(), list.size());
  if (bytes <= 0 || !has_group ||
      setxattr(to.c_str(), kAccessList, list.data(), static_cast<size_t>(bytes), 0) != 0) {
    removexattr(to.c_str(), kAccessList);  // one that came from the folder
    if (bytes > 0) mode &= ~mode_t{S_IRWXG};
  }
  chmod(to.c_str(), mode);
}

void copy_all_permissions(const fs::path& from, const fs::path& to) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(to, ignored))
    copy_all_permissions(from / entry.path().filename(), entry.path());
  copy_permissions(from, to);
}

File create_like(const fs::path& model, const fs::path& path, int flags) {
  flags |= O_WRONLY | O_CREAT;
  if (access(model.c_str(), F_OK) != 0) return File::open(path, flags);
  File file = File::open(path, flags, S_IRUSR | S_IWUSR);
  if (file) {
    copy_permissions(model, path);
    std::error_code ignored;
    fs::permissions(path, fs::perms::owner_write, fs::perm_options::add, ignored);
  }
  return file;
}

}  // namespace furrow
