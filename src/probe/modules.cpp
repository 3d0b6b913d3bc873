#include "probe/modules.h"

#include <link.h>

#include <charconv>
#include <cstring>
#include <span>

namespace furrow::probe {
namespace {

void read_build_id(const char* notes, const ElfW(Phdr) & segment, ring::Site& site) {
  const size_t align = segment.p_align == 8 ? 8 : 4;
  const auto aligned = [align](size_t bytes) { return (bytes + align - 1) & ~(align - 1); };
  for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment.p_memsz;) {
    ElfW(Nhdr) note{};
    std::memcpy(&note, notes + at, sizeof note);
    const size_t value = aligned(at + sizeof note + note.n_namesz);
    if (value + note.n_descsz > segment.p_memsz) return;
    if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
        std::memcmp(notes + at + sizeof note, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
      site.build_id_bytes = std::min<size_t>(note.n_descsz, site.build_id.size());
      std::memcpy(site.build_id.data(), notes + value, site.build_id_bytes);
      return;
    }
    at = aligned(value + note.n_descsz);
  }
}

// The loader keeps no name for the program, and keeps a relative one as it was given, which a
// chdir makes wrong. The kernel knows both.
void read_mapped_path(uintptr_t address, FixedText<PATH_MAX>& path) {
  const BriefFile maps("/proc/self/maps", O_RDONLY);
  if (!maps.is_open()) return;

  // Lines are "begin-end flags offset device inode path", in rising order.
  FixedText<40> bounds;
  enum class Part : uint8_t { kBounds, kOtherLine, kFields, kPath } part = Part::kBounds;
  std::array<char, 1024> buffer{};
  while (const size_t bytes = maps.read(buffer.data(), buffer.size())) {
    for (const char& letter : std::span(buffer.data(), bytes)) {
      if (letter == '\n') {
        if (part != Part::kOtherLine) return;
        part = Part::kBounds;
      } else if (part == Part::kBounds && letter == '-') {
        bounds.clear();
      } else if (part == Part::kBounds && letter != ' ') {
        bounds << std::string_view(&letter, 1);
      } else if (part == Part::kBounds) {
        uintptr_t end = 0;
        std::from_chars(bounds.c_str(), bounds.c_str() + bounds.view().size(), end, 16);
        part = address < end ? Part::kFields : Part::kOtherLine;
        bounds.clear();
      } else if (part == Part::kFields && letter == '/') {
        part = Part::kPath;
        path.clear();
      }
      if (part == Part::kPath) path << std::string_view(&letter, 1);
    }
  }
}

struct Search {
  const void* address;
  Module* module;
};

int examine(dl_phdr_info* info, size_t /*size*/, void* data) {
  const auto [address, module] = *static_cast<Search*>(data);
  const std::span segments(info->dlpi_phdr, info->dlpi_phnum);
  module->begin = module->end = 0;
  for (const auto& segment : segments) {
    if (segment.p_type != PT_LOAD) continue;
    if (module->end == 0) module->begin = info->dlpi_addr + segment.p_vaddr;
    module->end = info->dlpi_addr + segment.p_vaddr + segment.p_memsz;
  }
  if (!module->holds(address)) return 0;

  module->bias = info->dlpi_addr;
  module->is_program = info->dlpi_name[0] == '\0';
  module->path << info->dlpi_name;
  for (const auto& segment : segments) {
    if (segment.p_type != PT_NOTE) continue;
    read_build_id(reinterpret_cast<const char*>(module->bias + segment.p_vaddr), segment,
                  module->identity);
  }
  return 1;
}

}  // namespace

void Module::find(const void* address) {
  const ring::KeepErrno keep;
  identity = {};
  path.clear();
  // Not dladdr, which waits for any dlopen under way. That deadlocks when the library being opened
  // runs a parallel region in its constructor.
  Search search{address, this};
  if (dl_iterate_phdr(examine, &search) == 0) {
    begin = end = bias = 0;
  } else if (!path.view().starts_with('/')) {
    read_mapped_path(reinterpret_cast<uintptr_t>(address), path);
  }
}

}  // namespace furrow::probe
