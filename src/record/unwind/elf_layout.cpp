#include "record/unwind/elf_layout.h"

#include <gelf.h>

#include <algorithm>
#include <memory>

namespace furrow::unwind {
namespace {

#if defined(__x86_64__)
constexpr int kNativeMachine = EM_X86_64;
#elif defined(__aarch64__)
constexpr int kNativeMachine = EM_AARCH64;
#endif

constexpr size_t kMostFingerprintBytes = 1024;
constexpr size_t kMostInflatedBytes = size_t{32} << 20;

auto open_elf(const File& file) {
  [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
  return std::unique_ptr<Elf, int (*)(Elf*)>(elf_begin(file.fd(), ELF_C_READ, nullptr), elf_end);
}

bool holds_build_id(const File& file, const Extent& notes) {
  constexpr std::string_view kTypeAndOwner("\3\0\0\0GNU\0", 8);
  return notes.size <= kMostFingerprintBytes &&
         bytes_at(file, notes.offset, notes.size).find(kTypeAndOwner) != std::string::npos;
}

}  // namespace

std::string bytes_at(const File& file, uint64_t offset, size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(file.read_at(offset, bytes));
  return bytes;
}

std::optional<ElfLayout> ElfLayout::of(const File& file) {
  const auto elf = open_elf(file);
  GElf_Ehdr header;
  if (gelf_getehdr(elf.get(), &header) == nullptr) return {};
  ElfLayout layout;
  layout.is_native = header.e_machine == kNativeMachine && header.e_ident[EI_CLASS] == ELFCLASS64;
  layout.entry = header.e_entry;
  GElf_Phdr segment;
  for (int at = 0; at < header.e_phnum && gelf_getphdr(elf.get(), at, &segment) != nullptr; ++at) {
    const Extent extent{segment.p_vaddr, segment.p_offset, segment.p_filesz};
    if (segment.p_type == PT_GNU_EH_FRAME) layout.eh_frame_hdr = extent;
    if (segment.p_type == PT_NOTE && !layout.has_build_id && holds_build_id(file, extent)) {
      layout.fingerprint_at = extent;
      layout.has_build_id = true;
    }
    if (segment.p_type != PT_LOAD) continue;
    layout.segments.push_back(extent);
    if ((segment.p_flags & PF_X) != 0) layout.code.push_back(extent);
  }
  if (layout.code.empty()) return {};
  if (!layout.has_build_id) {
    const uint64_t headers = header.e_ehsize + uint64_t{header.e_phnum} * header.e_phentsize;
    layout.fingerprint_at = layout.segments.front();
    layout.fingerprint_at.size = std::min(headers, kMostFingerprintBytes);
  }
  layout.fingerprint = bytes_at(file, layout.fingerprint_at.offset, layout.fingerprint_at.size);
  return layout;
}

std::optional<uint64_t> ElfLayout::bias_of(const Extent& mapped) const {
  // Two segments may share a page of the file, so the one with most of the mapping is meant.
  std::optional<uint64_t> bias;
  uint64_t most = 0;
  for (const Extent& segment : code) {
    const uint64_t start = std::max(segment.offset, mapped.offset);
    const uint64_t end = std::min(segment.offset + segment.size, mapped.offset + mapped.size);
    if (end <= start || end - start <= most) continue;
    most = end - start;
    bias = (mapped.address - mapped.offset) - (segment.address - segment.offset);
  }
  return bias;
}

Extent ElfLayout::from(uint64_t address) const {
  for (const Extent& segment : segments) {
    const uint64_t into = address - segment.address;
    if (into < segment.size) return {address, segment.offset + into, segment.size - into};
  }
  return {};
}

std::optional<Section> section_of(const File& file, std::string_view name) {
  const auto elf = open_elf(file);
  size_t names = 0;
  if (elf_getshdrstrndx(elf.get(), &names) != 0) return {};
  for (Elf_Scn* each = nullptr; (each = elf_nextscn(elf.get(), each)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(each, &header) == nullptr || header.sh_type == SHT_NOBITS) continue;
    const char* its_name = elf_strptr(elf.get(), names, header.sh_name);
    if (its_name == nullptr || its_name != name) continue;
    if ((header.sh_flags & SHF_COMPRESSED) == 0)
      return Section{{header.sh_addr, header.sh_offset, header.sh_size}};
    GElf_Chdr compression;
    if (gelf_getchdr(each, &compression) == nullptr || compression.ch_size > kMostInflatedBytes ||
        elf_compress(each, 0, 0) != 1)
      return {};
    const Elf_Data* data = elf_getdata(each, nullptr);
    if (data == nullptr || data->d_buf == nullptr) return {};
    return Section{{0, 0, data->d_size}, {static_cast<const char*>(data->d_buf), data->d_size}};
  }
  return {};
}

}  // namespace furrow::unwind
