#include "inprocess/recorder/code_module.h"

#include <charconv>
#include <cstring>
#include <span>

#include "common/support/brief_file.h"
#include "common/support/keep_errno.h"

namespace furrow::recorder {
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

}  // namespace

void CodeModule::find(const void* address) {
  const KeepErrno keep;
  extent = {};
  bias = 0;
  identity = {};
  path.clear();
  // It is copied during the search, in which no other thread can unload it.
  const Module found = find_module([&](const Module& module) {
    if (!module.contains(address)) return false;
    extent = module.extent();
    bias = module.bias();
    path << module.path();
    for (const auto& segment : module.segments()) {
      if (segment.p_type != PT_NOTE) continue;
      read_build_id(reinterpret_cast<const char*>(module.range_of(segment).begin), segment,
                    identity);
    }
    return true;
  });
  if (found && !path.view().starts_with('/'))
    read_mapped_path(reinterpret_cast<uintptr_t>(address), path);
}

}  // namespace furrow::recorder
