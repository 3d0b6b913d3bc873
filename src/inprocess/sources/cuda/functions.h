// What Furrow knows of each function of the runtime and the driver, by CUPTI's id for it.
#pragma once

#include "common/discovery/cupti_abi.h"
#include "common/model/device.h"
#include "common/text/fixed_text.h"
#include "inprocess/support/field.h"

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

// What the `match` lines of cuda.api say of a function.
struct Traits {
  Role role;
  Detail detail;
  Effect effect;
  bool gives_status;
};

// A function of cuda.api. It has offsets into kTexts and kFields, which need no relocation.
struct Signature {
  uint32_t cupti_name;
  uint32_t args;
  uint16_t first_field;
  uint8_t field_count;
};

struct Function {
  using Args = std::array<uint64_t, kMaxCallArgs>;
  void read(const void* parameters, Args& args) const;

  CallSpec call;
  Effect effect;
  const Field* fields;
  FixedText<96> name;
};

// Null if CUPTI has no such function. It lasts as long as the process.
const Function* function_of(CallbackDomain domain, uint32_t id);

}  // namespace furrow::cuda
