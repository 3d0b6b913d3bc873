#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/file.h"

namespace furrow::unwind {

// A part of a file, and the module's own address for it.
struct Extent {
  uint64_t address = 0;
  uint64_t offset = 0;
  uint64_t size = 0;
};

// What a file's program headers say.
struct ElfLayout {
  static std::optional<ElfLayout> of(const File& file);

  // What to add to the module's own addresses, if that part of the file is mapped as code.
  [[nodiscard]] std::optional<uint64_t> bias_of(const Extent& mapped) const;
  // From that address to the end of its segment. Empty if it is in none.
  [[nodiscard]] Extent from(uint64_t address) const;

  bool is_native = false;  // for this processor, with addresses of 64 bits
  uint64_t entry = 0;
  std::vector<Extent> segments{};
  std::vector<Extent> code{};
  Extent eh_frame_hdr{};
  // Bytes that tell this file from others, and are the same in memory: the build id, or else the
  // program headers.
  Extent fingerprint_at{};
  std::string fingerprint{};
  bool has_build_id = false;
};

struct Section {
  Extent extent;
  std::string inflated{};  // its bytes, if they are compressed in the file
};

std::optional<Section> section_of(const File& file, std::string_view name);

// Fewer at the end of the file. Files are never mapped, since they may be truncated meanwhile.
std::string bytes_at(const File& file, uint64_t offset, size_t count);

}  // namespace furrow::unwind
