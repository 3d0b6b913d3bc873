// How AMD's runtimes are recognised, and how they are led to Furrow.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "common/model/domains.h"

namespace furrow {

// How their files' names and sonames start.
inline constexpr const char* kHsaLibrary = "libhsa-runtime64";
inline constexpr const char* kHipLibrary = "libamdhip64";
inline constexpr const char* kRcclLibrary = "librccl";

// What the runtimes are told to load. It is in Furrow's private folder.
inline constexpr const char* kTrampolineLibrary = "libfurrow-amd.so";

inline constexpr const char* kHsaToolsVariable = "HSA_TOOLS_LIB";

// That variable's value with Furrow's library in it: first, so as to see the runtime's own
// functions.
inline std::string hsa_tools_with(std::string_view trampoline, std::string_view tools) {
  std::string list;
  for (const char letter : trampoline) {
    if (letter == ' ' || letter == '"' || letter == '\\') list += '\\';
    list += letter;
  }
  if (tools.find(list) != std::string_view::npos) return std::string(tools);
  if (!tools.empty()) list += ' ';
  return list.append(tools);
}

// From ROCm 6.2 on, runtimes hand their tables to rocprofiler-register. This names the library that
// is to get them.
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
