// Checks a code object's ELF structure, and finds its segments. Part of Furrow; MIT licence.
#pragma once

#include <elf.h>

#include <cstdint>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace rocprofiler::sdk::codeobj::details {

class ElfLayout {
 public:
  ElfLayout() = default;

  // Throws unless this is a whole ELF file for an AMD GPU.
  explicit ElfLayout(std::string_view image) {
    const Elf64_Ehdr header = read_header(image);
    for (const auto& segment : read_table<Elf64_Phdr>(image, header.e_phoff, header.e_phnum,
                                                      header.e_phentsize, "the segment table")) {
      if (segment.p_type != PT_LOAD) continue;
      slice(image, segment.p_offset, segment.p_filesz, "a segment");
      loaded_.push_back(segment);
    }
    for (const auto& section : read_table<Elf64_Shdr>(image, header.e_shoff, header.e_shnum,
                                                      header.e_shentsize, "the section table")) {
      if (section.sh_type == SHT_NOBITS || section.sh_type == SHT_NULL) continue;
      slice(image, section.sh_offset, section.sh_size, "a section");
    }
  }

  // Empty for an address with no bytes in the file, such as one of .bss.
  std::optional<uint64_t> file_offset(uint64_t address) const {
    for (const auto& segment : loaded_) {
      if (address >= segment.p_vaddr && address - segment.p_vaddr < segment.p_filesz) {
        return segment.p_offset + (address - segment.p_vaddr);
      }
    }
    return std::nullopt;
  }

 private:
  [[noreturn]] static void reject(const std::string& why) {
    throw std::runtime_error("bad code object: " + why);
  }

  static std::string_view slice(std::string_view image, uint64_t offset, uint64_t size,
                                const std::string& what) {
    if (offset > image.size() || size > image.size() - offset) {
      reject("it is cut short or damaged: " + what + " does not fit in its " +
             std::to_string(image.size()) + " bytes");
    }
    return image.substr(offset, size);
  }

  // A copy, since a damaged file's tables need not be aligned.
  template <typename Entry>
  static std::vector<Entry> read_table(std::string_view image, uint64_t offset, uint16_t count,
                                       size_t entry_size, const std::string& what) {
    if (count == 0) return {};
    if (entry_size != sizeof(Entry)) reject(what + " has entries of the wrong size");
    const auto bytes = slice(image, offset, count * sizeof(Entry), what);
    std::vector<Entry> entries(count);
    std::memcpy(entries.data(), bytes.data(), bytes.size());
    return entries;
  }

  static Elf64_Ehdr read_header(std::string_view image) {
    const auto begins_with = [&](std::string_view magic) {
      return image.substr(0, magic.size()) == magic;
    };
    if (image.empty()) reject("it is empty");
    if (begins_with("__CLANG_OFFLOAD_BUNDLE__")) {
      reject("it is an offload bundle; take the code object out with clang-offload-bundler");
    }
    if (!begins_with(ELFMAG)) reject("it is not an ELF file");
    const auto header = read_table<Elf64_Ehdr>(image, 0, 1, sizeof(Elf64_Ehdr), "the header")[0];
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB) {
      reject("it is not 64-bit little-endian ELF");
    }
    if (header.e_machine != EM_AMDGPU) {
      reject("it is for ELF machine " + std::to_string(header.e_machine) + ", not an AMD GPU");
    }
    return header;
  }

  std::vector<Elf64_Phdr> loaded_;
};

}  // namespace rocprofiler::sdk::codeobj::details
