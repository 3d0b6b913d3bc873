// rocprofiler-register, through which AMD's runtimes from ROCm 6.2 on hand over their tables.
#pragma once

#include <algorithm>
#include <array>

#include "model/domains.h"

namespace furrow {

// Names the library that is to get the tables.
inline constexpr const char* kRegisterVariable = "ROCPROFILER_REGISTER_LIBRARY";

// What the trace lacks if they go to AMD's SDK instead.
inline constexpr const char* kTakenByAmdsSdk =
    "AMD's runtimes in a process that has loaded AMD's own ROCprofiler-SDK";

template <typename Settings>
bool records_amd(const Settings& settings) {
  return std::ranges::any_of(std::array{Domain::kHsa, Domain::kHip, Domain::kRccl, Domain::kKernel,
                                        Domain::kCopy, Domain::kAlloc},
                             [&](Domain domain) { return settings.records(domain); });
}

}  // namespace furrow
