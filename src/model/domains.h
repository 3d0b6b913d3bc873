#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace furrow {

// A family of events with its own gate.
enum class Domain : uint8_t {
  kRoctx,
  kNvtx,
  kItt,
  kUser,
  kOpenMp,
  kHsa,
  kHip,
  kRccl,
  kCuda,
  kNccl,
  kOpenCl,
  kMpi,
  kKernel,
  kCopy,
  kAlloc,
  kFurrow
};

struct DomainSpec {
  std::string_view name;
  bool selectable;  // by `record --trace`
};

inline constexpr std::array kDomains = {
    DomainSpec{"roctx", true},
    DomainSpec{"nvtx", true},
    DomainSpec{"itt", true},
    DomainSpec{"user", true},  // the native back end of furrow/instrumentation.h
    DomainSpec{"openmp", true},
    DomainSpec{"hsa", true},
    DomainSpec{"hip", true},
    DomainSpec{"rccl", true},
    DomainSpec{"cuda", true},
    DomainSpec{"nccl", true},
    DomainSpec{"opencl", true},
    DomainSpec{"mpi", true},
    DomainSpec{"kernel", true},
    DomainSpec{"copy", true},
    DomainSpec{"alloc", true},
    DomainSpec{"furrow", false},  // the recorder's own overhead
};

constexpr size_t index_of(Domain domain) { return static_cast<size_t>(domain); }
constexpr uint32_t bit_of(Domain domain) { return 1U << index_of(domain); }
constexpr std::string_view name_of(Domain domain) { return kDomains[index_of(domain)].name; }

// Whether the program names its ranges itself.
constexpr bool is_annotation(Domain domain) { return domain <= Domain::kUser; }

static_assert(index_of(Domain::kFurrow) + 1 == kDomains.size());

// Tells spans apart across domains, each of which has its own ids. Readers only compare it.
constexpr uint64_t span_key(Domain domain, uint64_t id) {
  return id * kDomains.size() + index_of(domain);
}

// One of a thread's stacks of open ranges. Each domain has one. The rest are for scopes, which is
// Furrow's word for what NVTX and ITT call domains.
enum class Stack : uint8_t {};

inline constexpr size_t kStacks = 256;

constexpr size_t index_of(Stack stack) { return static_cast<size_t>(stack); }
constexpr Stack stack_of(Domain domain) { return static_cast<Stack>(domain); }

}  // namespace furrow
