// What replaces a file is open to the same people as that file was.
#pragma once

#include <filesystem>

#include "base/file.h"

namespace furrow {

// Gives `to` the mode, access list, group and, where allowed, owner of `from`. Does nothing if
// either is missing.
void copy_permissions(const std::filesystem::path& from, const std::filesystem::path& to);

// The same, and for two folders also for each file that has its name in both.
void copy_all_permissions(const std::filesystem::path& from, const std::filesystem::path& to);

// Opens a new file to write, which is at no time more readable than `model`, and which its owner
// can always write. With no such model the umask decides. Not open on failure, with errno set.
File create_like(const std::filesystem::path& model, const std::filesystem::path& path, int flags);

}  // namespace furrow
