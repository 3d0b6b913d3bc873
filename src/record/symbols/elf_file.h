#pragma once

#include <gelf.h>

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"

namespace furrow::symbols {

// An ELF file, mapped. Only the pages that are read take memory.
class ElfFile {
 public:
  struct Section {
    std::string_view name;
    GElf_Shdr header;
    Elf_Scn* handle;
  };

  // Each gives null for what is not ELF.
  static std::unique_ptr<ElfFile> in(const File& file, const std::filesystem::path& path);
  static std::unique_ptr<ElfFile> at(const std::filesystem::path& path);
  static std::unique_ptr<ElfFile> of(std::string image);

  [[nodiscard]] Elf* elf() const { return elf_.get(); }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] unsigned machine() const { return machine_; }
  [[nodiscard]] std::string_view build_id() const;
  [[nodiscard]] std::string_view bytes() const { return bytes_; }

  // Only those with contents.
  [[nodiscard]] const std::vector<Section>& sections() const { return sections_; }
  [[nodiscard]] const Section* section(std::string_view name) const;
  [[nodiscard]] const Section* section(unsigned type) const;
  [[nodiscard]] std::string_view bytes_of(const Section& section) const;
  [[nodiscard]] const Section* code_section_at(uint64_t address) const;
  // From that address to the end of its section.
  [[nodiscard]] std::string_view code_from(uint64_t address) const;

  // If not, it was written over: it holds other code, and reading it could raise SIGBUS.
  [[nodiscard]] bool is_unchanged() const;
  // Takes the pages that were read out of this process's memory. They come back when needed.
  void release_pages() const;

 private:
  struct Version {
    static Version of(const File& file);
    bool operator==(const Version&) const = default;
    int64_t bytes = 0;
    int64_t seconds = 0;
    int64_t nanoseconds = 0;
  };
  struct End {
    void operator()(Elf* elf) const { elf_end(elf); }
  };

  bool take(Elf* elf);

  std::filesystem::path path_;
  File owned_;
  const File* file_ = nullptr;  // null for an image
  Version version_;
  std::string image_;
  std::unique_ptr<Elf, End> elf_;
  std::string_view bytes_;
  unsigned machine_ = EM_NONE;
  std::vector<Section> sections_;
};

}  // namespace furrow::symbols
