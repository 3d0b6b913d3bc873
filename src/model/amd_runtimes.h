// How AMD's runtimes are recognised, and how they are led to Furrow.
#pragma once

#include <string>
#include <string_view>

namespace furrow {

// How their files' names and sonames start.
inline constexpr const char* kHsaLibrary = "libhsa-runtime64";
inline constexpr const char* kHipLibrary = "libamdhip64";
inline constexpr const char* kRcclLibrary = "librccl";

// What the runtimes are told to load. It is in Furrow's private folder.
inline constexpr const char* kEntranceLibrary = "libfurrow-amd.so";

inline constexpr const char* kHsaToolsVariable = "HSA_TOOLS_LIB";

// That variable's value with Furrow's library in it: first, so as to see the runtime's own
// functions.
inline std::string hsa_tools_with(std::string_view entrance, std::string_view tools) {
  std::string list;
  for (const char letter : entrance) {
    if (letter == ' ' || letter == '"' || letter == '\\') list += '\\';
    list += letter;
  }
  if (tools.find(list) != std::string_view::npos) return std::string(tools);
  if (!tools.empty()) list += ' ';
  return list.append(tools);
}

}  // namespace furrow
