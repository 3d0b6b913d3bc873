#include "record/symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>

namespace furrow::symbols {
namespace {

bool is_libelf_ready() {
  static const bool kIsReady = elf_version(EV_CURRENT) != EV_NONE;
  return kIsReady;
}

}  // namespace

std::unique_ptr<ElfFile> ElfFile::in(const File& file, const std::filesystem::path& path) {
  if (!file || !is_libelf_ready()) return nullptr;
  auto opened = std::make_unique<ElfFile>();
  opened->path_ = path;
  opened->file_ = &file;
  opened->version_ = Version::of(file);
  return opened->take(elf_begin(file.fd(), ELF_C_READ_MMAP, nullptr)) ? std::move(opened) : nullptr;
}

std::unique_ptr<ElfFile> ElfFile::at(const std::filesystem::path& path) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return nullptr;
  File file = File::open(path, O_RDONLY | O_NONBLOCK);
  std::unique_ptr<ElfFile> opened = in(file, path);
  if (opened) {
    opened->owned_ = std::move(file);
    opened->file_ = &opened->owned_;
  }
  return opened;
}

std::unique_ptr<ElfFile> ElfFile::of(std::string image) {
  if (!is_libelf_ready()) return nullptr;
  auto opened = std::make_unique<ElfFile>();
  std::string& kept = opened->image_ = std::move(image);
  return opened->take(elf_memory(kept.data(), kept.size())) ? std::move(opened) : nullptr;
}

bool ElfFile::take(Elf* elf) {
  elf_.reset(elf);
  GElf_Ehdr header;
  size_t size = 0;
  if (elf_kind(elf) != ELF_K_ELF || gelf_getehdr(elf, &header) == nullptr) return false;
  const char* start = elf_rawfile(elf, &size);
  if (start == nullptr) return false;
  bytes_ = {start, size};
  machine_ = header.e_machine;

  size_t names = 0;
  elf_getshdrstrndx(elf, &names);
  for (Elf_Scn* handle = nullptr; (handle = elf_nextscn(elf, handle)) != nullptr;) {
    GElf_Shdr section;
    if (gelf_getshdr(handle, &section) == nullptr || section.sh_type == SHT_NOBITS ||
        section.sh_offset > size || section.sh_size > size - section.sh_offset) {
      continue;
    }
    const char* name = elf_strptr(elf, names, section.sh_name);
    sections_.push_back({name != nullptr ? name : "", section, handle});
  }
  return true;
}

std::string_view ElfFile::build_id() const {
  const void* start = nullptr;
  const ssize_t size = dwelf_elf_gnu_build_id(elf(), &start);
  if (size <= 0) return {};
  return {static_cast<const char*>(start), static_cast<size_t>(size)};
}

const ElfFile::Section* ElfFile::section(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &Section::name);
  return found == sections_.end() ? nullptr : &*found;
}

const ElfFile::Section* ElfFile::section(unsigned type) const {
  const auto found =
      std::ranges::find(sections_, type, [](const Section& each) { return each.header.sh_type; });
  return found == sections_.end() ? nullptr : &*found;
}

std::string_view ElfFile::bytes_of(const Section& section) const {
  return bytes_.substr(section.header.sh_offset, section.header.sh_size);
}

const ElfFile::Section* ElfFile::code_section_at(uint64_t address) const {
  const auto found = std::ranges::find_if(sections_, [address](const Section& each) {
    return (each.header.sh_flags & SHF_EXECINSTR) != 0 &&
           address - each.header.sh_addr < each.header.sh_size;
  });
  return found == sections_.end() ? nullptr : &*found;
}

std::string_view ElfFile::code_from(uint64_t address) const {
  const Section* section = code_section_at(address);
  return section == nullptr ? "" : bytes_of(*section).substr(address - section->header.sh_addr);
}

ElfFile::Version ElfFile::Version::of(const File& file) {
  struct stat status{};
  fstat(file.fd(), &status);
  return {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

bool ElfFile::is_unchanged() const { return file_ == nullptr || Version::of(*file_) == version_; }

void ElfFile::release_pages() const {
  // Where libelf could not map the file it has read it into the heap, and never at a page's start.
  if (file_ != nullptr) madvise(const_cast<char*>(bytes_.data()), bytes_.size(), MADV_DONTNEED);
}

}  // namespace furrow::symbols
