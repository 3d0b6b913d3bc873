// What Furrow knows of each function of the runtime and the driver, by CUPTI's id for it.
#pragma once

#include "model/device.h"
#include "probe/field.h"
#include "sources/cuda/abi.h"

namespace furrow::cuda {

inline constexpr uint32_t kMostFunctions = 2048;  // in each domain; the driver has half as many

enum class Effect : uint8_t {
  kNone,
  kKernel,
  kCopy,
  kGraph,
  kReset,  // destroys a context
  // The first argument of these is the address, or the place for it.
  kAllocate,
  kAllocateRows,
  kAllocateOnHost,
  kFree,
  // These change what keeps physical memory.
  kAllocatePhysical,
  kRetain,
  kRelease,
  kMap,
  kUnmap,
};

struct Function {
  using Args = std::array<uint64_t, kMaxCallArgs>;
  void read(const void* parameters, Args& args) const;

  CallSpec call;
  Effect effect;
  std::array<probe::Field, kMaxCallArgs> fields;
  probe::FixedText<96> name;
  probe::FixedText<512> arg_names;
};

// Null if CUPTI has no such function. It lasts as long as the process.
const Function* function_of(CallbackDomain domain, uint32_t id);

}  // namespace furrow::cuda
