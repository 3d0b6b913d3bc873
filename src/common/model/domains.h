// The table of sources.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "common/model/cuda.h"

// A row is a domain: a family of events with its own gate. Its place is its number, which traces
// store, so a new row goes last. The columns are:
//
// 1. The enumerator of Domain.
// 2. Its name, in `record --trace` and in all output.
// 3. The folder in inprocess/sources whose `attach` is shown each library that the process loads,
//    or `none`. See inprocess/recorder/source.h.
// 4. Any further members of DomainSpec.
// clang-format off
#define FURROW_DOMAINS(X)                                                                         \
  X(kRoctx,  "roctx",  roctx)                                                                     \
  X(kNvtx,   "nvtx",   none,   .also = bit_of(Domain::kNccl), .variable = "NVTX_INJECTION64_PATH") \
  X(kItt,    "itt",    none,   .variable = "INTEL_LIBITTNOTIFY64")                                \
  X(kUser,   "user",   none)   /* the native back end of furrow/instrumentation.h */              \
  X(kOpenMp, "openmp", openmp)                                                                    \
  X(kHsa,    "hsa",    amd)                                                                       \
  X(kHip,    "hip",    none)                                                                      \
  X(kRccl,   "rccl",   none)                                                                      \
  X(kCuda,   "cuda",   cuda,   .also = kDeviceDomains, .variable = kCudaInjectionVariable,        \
                               .library = kCudaLibrary)                                           \
  X(kNccl,   "nccl",   none)                                                                      \
  X(kOpenCl, "opencl", opencl, .also = kDeviceDomains)                                            \
  X(kMpi,    "mpi",    mpi)                                                                       \
  X(kKernel, "kernel", none)                                                                      \
  X(kCopy,   "copy",   none)                                                                      \
  X(kAlloc,  "alloc",  none)                                                                      \
  X(kFurrow, "furrow", none,   .selectable = false)  /* the recorder's own overhead */            \
  X(kTorch,  "torch",  torch)                                                                     \
  X(kPython, "python", none,   .selectable = false)  /* calls, as another tool has traced them */
// clang-format on

namespace furrow {

#define FURROW_DOMAIN_ENUMERATOR(enumerator, ...) enumerator,
enum class Domain : uint8_t { FURROW_DOMAINS(FURROW_DOMAIN_ENUMERATOR) };
#undef FURROW_DOMAIN_ENUMERATOR

constexpr size_t index_of(Domain domain) { return static_cast<size_t>(domain); }
constexpr uint32_t bit_of(Domain domain) { return 1U << index_of(domain); }

inline constexpr uint32_t kDeviceDomains =
    bit_of(Domain::kKernel) | bit_of(Domain::kCopy) | bit_of(Domain::kAlloc);

struct DomainSpec {
  std::string_view name;
  bool selectable = true;  // by `record --trace`
  uint32_t also = 0;       // the other domains that its source records
  // For a runtime that loads a tracer by itself: the variable that `record` sets for it, and the
  // file in Furrow's private folder, unless that is the preloaded library.
  const char* variable = nullptr;
  const char* library = nullptr;
};

#define FURROW_DOMAIN_SPEC(enumerator, text, source, ...) \
  DomainSpec{.name = text, __VA_ARGS__},  // NOLINT(*-macro-parentheses)
inline constexpr std::array kDomains = {FURROW_DOMAINS(FURROW_DOMAIN_SPEC)};
#undef FURROW_DOMAIN_SPEC
static_assert(kDomains.size() <= 32, "a set of domains is 32 bits");

constexpr std::string_view name_of(Domain domain) { return kDomains[index_of(domain)].name; }

// The domains for whose sake this one's source is needed.
constexpr uint32_t served_by(Domain domain) {
  return bit_of(domain) | kDomains[index_of(domain)].also;
}

// Whether the program names its ranges itself.
inline constexpr size_t kAnnotationDomains = index_of(Domain::kUser) + 1;
constexpr bool is_annotation(Domain domain) { return index_of(domain) < kAnnotationDomains; }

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
