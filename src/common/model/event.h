#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace furrow {

// A reading of the recording's clock, in that clock's own unit.
using Ticks = uint64_t;

// The values of Shape and ArgType are stored in traces.
enum class Shape : uint8_t {
  kRange = 0,     // ends on the thread where it began, innermost first
  kSpan = 1,      // may overlap others and end on any thread; matched by id
  kMark = 2,      // an instant
  kCounter = 3,   // a new value of a quantity of the process, which is its first argument
  kInterval = 4,  // a span that is told whole, after it is over
  kResult = 5,  // of an open range: how many lie inside it, and the new value of its last argument
};

// The words that come before an event's arguments: a span's id, or an interval's two times.
constexpr size_t leading_words(Shape shape) {
  if (shape == Shape::kInterval) return 2;
  return shape == Shape::kSpan ? 1 : 0;
}
inline constexpr size_t kMaxLeadingWords = 2;

enum class ArgType : uint8_t {
  kUnsigned = 0,
  kSigned = 1,
  kAddress = 2,
  kLink = 3,  // unsigned; events of one process with the same value follow from one another
  kReal = 4,  // the bits of a double
  kCorrelation =
      5,  // shared, in one process, by a call and the device work that it caused; 0 is none
};

// A number whose type the program chooses.
struct Value {
  enum class Type : uint8_t { kNone, kUnsigned, kSigned, kReal };

  static Value of_unsigned(uint64_t number) { return {Type::kUnsigned, number}; }
  static Value of_signed(int64_t number) { return {Type::kSigned, static_cast<uint64_t>(number)}; }
  static Value of_real(double number) { return {Type::kReal, std::bit_cast<uint64_t>(number)}; }

  Type type = Type::kNone;
  uint64_t bits = 0;
};

// Summaries give statistics of a first argument with one of these names.
inline constexpr std::string_view kPayloadArg = "payload";
inline constexpr std::string_view kValueArg = "value";
inline constexpr std::string_view kBytesArg = "bytes";

inline constexpr std::string_view kCorrelationArg = "correlation";
// A range's last argument, if it has this name, is known only at its end.
inline constexpr std::string_view kResultArg = "result";

// What else an event's name says of it. Tags are sent once with the name, and cost nothing per
// event. A label's text is the name and then each key and value, with a NUL before each.
struct Tag {
  std::string_view key;
  std::string_view value;  // a tag with none is left out
};

inline constexpr std::string_view kScopeTag = "scope";
inline constexpr std::string_view kCategoryTag = "category";
inline constexpr std::string_view kColorTag = "color";
inline constexpr std::string_view kRangeTag = "range";  // the annotation that work was launched in
inline constexpr std::string_view kSymbolTag = "symbol";  // a kernel's mangled name
// The innermost operator that work was launched in, and the one that the program called, if that is
// another: aten::addmm and aten::linear.
inline constexpr std::string_view kOperatorTag = "operator";
inline constexpr std::string_view kOuterOperatorTag = "outer_operator";
// Of work whose queue was told to wait for another just before it: that queue's number.
inline constexpr std::string_view kAwaitsTag = "awaits_queue";

// Longer names and values of tags are cut, and counted.
inline constexpr size_t kMaxNameBytes = 4096;
inline constexpr size_t kMaxTagBytes = 1024;
inline constexpr size_t kMaxLabelBytes = 8192;

}  // namespace furrow
