#include "record/unwind/mapped_file.h"

#include <elf.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <array>

namespace furrow::unwind {
namespace {

FileStamp stamp_in(const struct stat& status) {
  return {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

// The process may have another root, and may have ended.
std::array<std::string, 2> paths_of(pid_t pid, const Region& region) {
  return {fmt::format("/proc/{}/root{}", pid, region.path), region.path};
}

std::string link_to(pid_t pid, const Region& region) {
  return fmt::format("/proc/{}/map_files/{:x}-{:x}", pid, region.start, region.end);
}

MappedFile read_layout(File file) {
  struct stat status{};
  if (fstat(file.fd(), &status) != 0) return {};
  std::optional<ElfLayout> layout = ElfLayout::of(file);
  if (!layout) return {};
  return {std::move(file), std::move(*layout), stamp_in(status)};
}

// The kernel gives the same one to all programs of 64 bits, so ours is theirs.
MappedFile copy_of_vdso() {
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(getauxval(AT_SYSINFO_EHDR));
  File file(memfd_create("vdso", MFD_CLOEXEC));
  if (header == nullptr || !file) return {};
  const size_t size = header->e_shoff + size_t{header->e_shnum} * header->e_shentsize;
  if (!file.write({reinterpret_cast<const char*>(header), size})) return {};
  return read_layout(std::move(file));
}

MappedFile open_if_mapped(const std::string& path, const Process& process, const Region& region) {
  struct stat status{};
  // Opening a device can have effects.
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  MappedFile found = read_layout(File::open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY));
  if (!found.file || fstat(found.file.fd(), &status) != 0) return {};
  const std::optional<uint64_t> bias = found.layout.bias_of(region.extent());
  if (!bias) return {};
  if (status.st_ino == region.inode && status.st_dev == region.device) return found;
  // On btrfs and overlayfs, a mapping has another device than its file, and on overlayfs it may
  // have another inode. Then the process's memory decides.
  const std::optional<bool> is_same = is_loaded(found.layout, *bias, process.memory);
  const bool is_mapped = status.st_ino == region.inode
                             ? is_same.value_or(true)
                             : found.layout.has_build_id && is_same.value_or(false);
  return is_mapped ? std::move(found) : MappedFile{};
}

}  // namespace

std::optional<FileStamp> FileStamp::of(pid_t pid, const Region& region) {
  if (region.inode == 0) return {};
  for (const std::string& path : paths_of(pid, region)) {
    struct stat status{};
    if (stat(path.c_str(), &status) == 0 && status.st_ino == region.inode) return stamp_in(status);
  }
  return {};
}

MappedFile MappedFile::open(const Process& process, const Region& region,
                            const std::optional<FileStamp>& stamp) {
  if (region.is_vdso()) return copy_of_vdso();
  const auto [in_its_root, in_ours] = paths_of(process.pid, region);
  // The last two reach deleted files. Only a privileged user may follow the last.
  for (const std::string& path : {in_its_root, in_ours, fmt::format("/proc/{}/exe", process.pid),
                                  link_to(process.pid, region)}) {
    MappedFile found = open_if_mapped(path, process, region);
    if (found.file && (!stamp || stamp == found.stamp)) return found;
  }
  return {};
}

bool MappedFile::has_changed() const {
  struct stat status{};
  if (!file) return false;
  if (fstat(file.fd(), &status) != 0 || status.st_size != stamp.size) return true;
  // With a build id, a file that was only touched is known to be the same.
  if (!layout.has_build_id && stamp_in(status) != stamp) return true;
  return bytes_at(file, layout.fingerprint_at.offset, layout.fingerprint.size()) !=
         layout.fingerprint;
}

bool is_still_mapped(pid_t pid, const Region& region) {
  std::error_code error;
  const std::string path = std::filesystem::read_symlink(link_to(pid, region), error);
  if (path == region.path) return FileStamp::of(pid, region).has_value();
  return path == region.path + std::string(kDeletedMark);
}

std::optional<bool> is_loaded(const ElfLayout& layout, uint64_t bias, const Memory& memory) {
  std::string bytes(layout.fingerprint.size(), '\0');
  if (memory.read(bias + layout.fingerprint_at.address, bytes) != bytes.size()) return {};
  return bytes == layout.fingerprint;
}

}  // namespace furrow::unwind
