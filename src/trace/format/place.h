#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace furrow::trace {

enum class Language : uint8_t { kNative, kPython };
inline constexpr auto kLanguages = std::to_array<std::string_view>({"native", "python"});

// Whose code it is. Findings blame only the program's, which includes its own libraries.
enum class Layer : uint8_t {
  kProgram,
  kSystem,   // the C and C++ libraries, the loader, an interpreter and its standard library
  kRuntime,  // of MPI, OpenMP or a GPU, or Furrow's own
  kMarker,   // no code, but a frame that says something of its stack
};
inline constexpr auto kLayers =
    std::to_array<std::string_view>({"program", "system", "runtime", "marker"});

constexpr std::string_view name_of(Language language) {
  return kLanguages[static_cast<size_t>(language)];
}
constexpr std::string_view name_of(Layer layer) { return kLayers[static_cast<size_t>(layer)]; }

// Where in a program's code something is. What is not known is empty or 0.
struct Place {
  // It stands for callers that could not be found.
  static Place cut() { return {.function = "[cut]", .layer = Layer::kMarker}; }
  // The innermost frame of time on the CPU in the kernel.
  static Place kernel() { return {.function = "[kernel]", .layer = Layer::kMarker}; }

  // "a.c:42", or else "a.so+0x1a2b".
  [[nodiscard]] std::string source() const;
  // "solve (a.c:42)", or only the source if the function is not known.
  [[nodiscard]] std::string text() const;

  auto operator<=>(const Place&) const = default;
  void serialize(auto& archive) {
    archive(function, file, line, module, offset, language, layer, is_inlined);
  }

  std::string function{};
  std::string file{};  // with no folder
  uint32_t line = 0;
  std::string module{};  // the program's or the library's file, with no folder
  uint64_t offset = 0;   // in the module. In a sampled frame, that of the function's start

  // These are known only of sampled frames.
  Language language = Language::kNative;
  Layer layer = Layer::kProgram;
  bool is_inlined = false;  // into the frame that calls it
};

}  // namespace furrow::trace
