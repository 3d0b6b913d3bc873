// Finds a CUPTI that suits the driver and Furrow. `furrow doctor` does it in the same way.
#pragma once

#include <climits>

#include "common/discovery/cupti_abi.h"
#include "common/text/fixed_text.h"

namespace furrow::cuda {

inline constexpr const char* kDriverLibrary = "libcuda.so.1";
inline constexpr const char* kCuptiVariable = "FURROW_CUPTI";

using Text = FixedText<PATH_MAX>;

struct Cupti {
  // If that fails, `problem` says why and what to do, in words that can follow "because".
  bool load(uint32_t driver_version, Text& problem);
  [[nodiscard]] const char* text_of(Result result) const;

  const char* path = nullptr;
  uint32_t version = 0;
#define FURROW_MEMBER(name, ...) Result (*name)(__VA_ARGS__) = nullptr;
  FURROW_CUPTI_FUNCTIONS(FURROW_MEMBER)
#undef FURROW_MEMBER
};

// As in 12080, or 0 for null and for the toolkit's stub.
uint32_t version_of_driver(void* library);

void add_driver_name(Text& text, uint32_t version);
void add_cupti_name(Text& text, uint32_t version);

}  // namespace furrow::cuda
