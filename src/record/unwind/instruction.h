// Machine instructions, as far as they matter to the stack. Each processor has its own .cpp file.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "record/unwind/frame_rules.h"

namespace furrow::unwind {

// As a value's base: zero.
inline constexpr Register kConstant = 0xfd;

// base + offset, or the word at that address.
struct Value {
  bool operator==(const Value&) const = default;
  [[nodiscard]] bool is_known() const { return base != kNoRegister; }
  [[nodiscard]] bool is_offset_from(Register other) const { return base == other && !is_loaded; }

  Register base = kNoRegister;
  uint64_t offset = 0;
  bool is_loaded = false;
};

struct Effect {
  enum class Kind : uint8_t {
    kNone,
    kSet,       // subject = value
    kStore,     // the word at value = subject
    kAdd,       // subject = value + other
    kSubtract,  // subject = value - other
  };

  Kind kind = Kind::kNone;
  Register subject = kNoRegister;
  Value value{};
  Register other = kNoRegister;
};

struct Instruction {
  enum class Flow : uint8_t { kNext, kBranch, kJump, kCall, kReturn, kStop };

  uint8_t length = 0;
  Flow flow = Flow::kNext;
  Value target{};                   // where it goes, by the registers before its effects
  std::array<Effect, 3> effects{};  // in order
};

inline constexpr size_t kLongestInstruction = 15;

// That at the start of the bytes, which are at `address`. Its flow is kStop if there is none.
Instruction decode(std::string_view bytes, uint64_t address);

// Whether they start with the code to which a signal's handler returns,
bool is_signal_return(std::string_view code);
// or with that to which the function of a `makecontext` does.
bool is_context_return(std::string_view code);

// For the former: where the kernel has put the registers of the code that it interrupted.
FrameRules signal_frame_rules();

#if defined(__x86_64__)
inline constexpr size_t kShortestCall = 2;
inline constexpr size_t kLongestCall = 7;
inline constexpr size_t kUsualCall = 5;
inline constexpr uint64_t kBytesPushedByCall = 8;
inline constexpr std::string_view kPlainReturn = "\xc3";
#elif defined(__aarch64__)
inline constexpr size_t kShortestCall = 4;
inline constexpr size_t kLongestCall = 4;
inline constexpr size_t kUsualCall = 4;
inline constexpr uint64_t kBytesPushedByCall = 0;
inline constexpr std::string_view kPlainReturn = "\xc0\x03\x5f\xd6";
#endif

}  // namespace furrow::unwind
