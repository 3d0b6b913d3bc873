#include "kernels.h"

#include <elf.h>
#include <hsa/amd_hsa_kernel_code.h>

#include <algorithm>
#include <cstring>
#include <string_view>

#include "memory.h"
#include "settings.h"

namespace bed {
namespace {

uint64_t copy_bytes(std::byte* to, const std::byte* from, uint64_t bytes) {
  std::memmove(to, from, bytes);
  return copy_ns(bytes);
}

uint64_t fill_bytes(std::byte* to, const void* pattern, uint64_t pattern_bytes, uint64_t times) {
  for (uint64_t at = 0; at < times; ++at)
    std::memcpy(to + at * pattern_bytes, pattern, pattern_bytes);
  return copy_ns(times * pattern_bytes);
}

// The HSA runtime passes a source and a destination for each phase of a copy, and then their ends.
template <int Phases>
uint64_t hsa_copy(const void* arguments) {
  const auto* bounds = static_cast<std::byte* const*>(arguments);
  return copy_bytes(bounds[1], bounds[0], static_cast<uint64_t>(bounds[2 * Phases] - bounds[0]));
}

uint64_t hsa_fill(const void* arguments) {
  struct Arguments {
    std::byte *start, *second_phase, *end;
    uint32_t value;
  };
  const auto& fill = *static_cast<const Arguments*>(arguments);
  const auto words = static_cast<uint64_t>(fill.end - fill.start) / sizeof fill.value;
  return fill_bytes(fill.start, &fill.value, sizeof fill.value, words);
}

struct HipCopy {
  std::byte *from, *to;
  uint64_t from_offset, to_offset, size;
  uint32_t last;
};

// `size` counts words, of which the last has only `last` bytes.
uint64_t hip_copy(const void* arguments) {
  const auto& copy = *static_cast<const HipCopy*>(arguments);
  return copy_bytes(copy.to + copy.to_offset, copy.from + copy.from_offset,
                    (copy.size - 1) * sizeof(uint32_t) + copy.last);
}

// Everything counts units of `last` bytes.
uint64_t hip_aligned_copy(const void* arguments) {
  const auto& copy = *static_cast<const HipCopy*>(arguments);
  return copy_bytes(copy.to + copy.to_offset * copy.last, copy.from + copy.from_offset * copy.last,
                    copy.size * copy.last);
}

uint64_t hip_fill(const void* arguments) {
  struct Arguments {
    std::byte* by_unit[4];  // the one that is set says whether a unit is 1, 2, 4 or 8 bytes
    const void* pattern;
    uint32_t pattern_units;
    uint64_t offset_units, times;
  };
  const auto& fill = *static_cast<const Arguments*>(arguments);
  const auto* start = std::ranges::find_if(fill.by_unit, std::identity{});
  const uint64_t unit = uint64_t{1} << (start - fill.by_unit);
  return fill_bytes(*start + fill.offset_units * unit, fill.pattern, fill.pattern_units * unit,
                    fill.times);
}

uint64_t stay_busy(const void* arguments) { return *static_cast<const uint64_t*>(arguments); }
uint64_t do_nothing(const void*) { return 0; }

// The HSA runtime's three kernels have no names, but differ in the registers that they ask for.
Kernel hsa_kernel(const amd_kernel_code_t& code) {
  constexpr uint32_t kRegisterCounts = 0x3ff;
  switch (code.compute_pgm_rsrc1 & kRegisterCounts) {
    case 3 << 6 | 2: return {"(copy)", hsa_copy<4>};
    case 2 << 6 | 2: return {"(copy)", hsa_copy<2>};
    case 2 << 6 | 1: return {"(fill)", hsa_fill};
    default: return {};
  }
}

// A loaded code object keeps its headers and its dynamic symbols.
std::string symbol_at(const std::byte* image, uint64_t offset) {
  const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(image);
  const std::span segments(reinterpret_cast<const Elf64_Phdr*>(image + header.e_phoff),
                           header.e_phnum);
  const auto dynamic = std::ranges::find(segments, Elf64_Word{PT_DYNAMIC}, &Elf64_Phdr::p_type);
  if (dynamic == segments.end()) return {};
  const auto table = [&](int64_t tag) {
    const auto* entry = reinterpret_cast<const Elf64_Dyn*>(image + dynamic->p_vaddr);
    while (entry->d_tag != tag && entry->d_tag != DT_NULL) ++entry;
    return image + entry->d_un.d_ptr;
  };
  const uint32_t count = reinterpret_cast<const uint32_t*>(table(DT_HASH))[1];
  for (const auto& symbol :
       std::span(reinterpret_cast<const Elf64_Sym*>(table(DT_SYMTAB)), count)) {
    const std::string_view name = reinterpret_cast<const char*>(table(DT_STRTAB)) + symbol.st_name;
    if (symbol.st_value == offset && name.ends_with(".kd"))
      return std::string(name.substr(0, name.rfind('.')));
  }
  return {};
}

}  // namespace

Kernel identify_kernel(uint64_t kernel_object) {
  const std::byte* image = allocation_at(kernel_object).data();
  if (!image) return {};
  const uint64_t offset = kernel_object - reinterpret_cast<uint64_t>(image);
  if (offset == 0) return hsa_kernel(*reinterpret_cast<const amd_kernel_code_t*>(image));
  if (std::memcmp(image, ELFMAG, SELFMAG) != 0) return {};

  const std::string name = symbol_at(image, offset);
  if (name.empty()) return {};
  if (name == "__amd_rocclr_copyBuffer") return {name, hip_copy};
  if (name == "__amd_rocclr_copyBufferAligned") return {name, hip_aligned_copy};
  if (name == "__amd_rocclr_fillBufferAligned") return {name, hip_fill};
  return {name, name.find("busy") == std::string::npos ? do_nothing : stay_busy};
}

}  // namespace bed
