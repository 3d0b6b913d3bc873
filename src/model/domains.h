#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace furrow {

// A family of events with its own gate and, on each thread, its own stack of open ranges.
enum class Domain : uint8_t { kRoctx, kOpenMp, kFurrow };

struct DomainSpec {
  std::string_view name;
  bool selectable;  // by `record --trace`
};

inline constexpr std::array kDomains = {
    DomainSpec{"roctx", true}, DomainSpec{"openmp", true},
    DomainSpec{"furrow", false},  // the recorder's own overhead
};

constexpr size_t index_of(Domain domain) { return static_cast<size_t>(domain); }
constexpr uint32_t bit_of(Domain domain) { return 1U << index_of(domain); }
constexpr std::string_view name_of(Domain domain) { return kDomains[index_of(domain)].name; }

static_assert(index_of(Domain::kFurrow) + 1 == kDomains.size());

}  // namespace furrow
