// Finds the file behind a mapping, which need not be the one that is at its path now.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "record/unwind/elf_layout.h"
#include "record/unwind/memory.h"

namespace furrow::unwind {

// The kernel puts it after the path of a file that is no longer there.
inline constexpr std::string_view kDeletedMark = " (deleted)";

// A mapping of code.
struct Region {
  bool operator==(const Region&) const = default;
  [[nodiscard]] Extent extent() const { return {start, file_offset, end - start}; }
  [[nodiscard]] bool is_vdso() const { return path == "[vdso]"; }

  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t file_offset = 0;
  dev_t device = 0;
  uint64_t inode = 0;
  std::string path{};  // as the kernel gives it
};

struct Process {
  pid_t pid;
  const Memory& memory;
};

// It changes when a file is written to.
struct FileStamp {
  // None if the region's file is no longer at its path.
  static std::optional<FileStamp> of(pid_t pid, const Region& region);
  bool operator==(const FileStamp&) const = default;

  int64_t size = 0;
  int64_t seconds = 0;
  int64_t nanoseconds = 0;
};

struct MappedFile {
  // Its file is closed if it cannot be had, is not ELF, or has changed since `stamp`.
  static MappedFile open(const Process& process, const Region& region,
                         const std::optional<FileStamp>& stamp);

  [[nodiscard]] bool has_changed() const;

  File file{};
  ElfLayout layout{};
  FileStamp stamp{};
};

// Whether the process has that file at that place, by the kernel's word.
bool is_still_mapped(pid_t pid, const Region& region);

// Whether the file's fingerprint is in memory at that bias. None if that cannot be read.
std::optional<bool> is_loaded(const ElfLayout& layout, uint64_t bias, const Memory& memory);

}  // namespace furrow::unwind
