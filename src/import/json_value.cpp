#include "import/json_value.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <utility>

#include "base/text.h"

namespace furrow::import {

const JsonValue JsonValue::kNone;

const JsonValue& JsonValue::operator[](std::string_view name) const {
  for (const JsonValue& member : *this) {
    if (member.key == name) return member;
  }
  return kNone;
}

const JsonValue& JsonValue::element(size_t index) const {
  for (const JsonValue& each : *this) {
    if (index-- == 0) return each;
  }
  return kNone;
}

// Microseconds since 1970 with three decimals have 19 digits, which a double cannot hold.
std::optional<int64_t> JsonValue::scaled(int shift) const {
  constexpr uint64_t kMost = std::numeric_limits<int64_t>::max();
  constexpr int kMostExponent = 1000;
  std::string_view rest = text;
  const bool is_negative = rest.starts_with('-');
  rest.remove_prefix(is_negative ? 1 : 0);

  uint64_t digits = 0;
  int64_t power = shift;
  bool has_digit = false;
  bool is_fraction = false;
  std::optional<uint8_t> first_dropped;
  for (; !rest.empty(); rest.remove_prefix(1)) {
    const auto digit = static_cast<uint8_t>(rest[0] - '0');
    if (digit > 9) {
      if (rest[0] != '.' || std::exchange(is_fraction, true)) break;
    } else if (has_digit = true; digits <= kMost / 5 - 1) {
      digits = digits * 10 + digit;
      power -= is_fraction ? 1 : 0;
    } else {
      power += is_fraction ? 0 : 1;
      first_dropped = first_dropped.value_or(digit);
    }
  }
  if (!has_digit) return std::nullopt;
  if (!rest.empty()) {
    int exponent = 0;
    if (rest[0] != 'e' && rest[0] != 'E') return std::nullopt;
    rest.remove_prefix(rest.substr(1).starts_with('+') ? 2 : 1);
    if (!read_number(rest, exponent)) return std::nullopt;
    power += std::clamp(exponent, -kMostExponent, kMostExponent);
  }

  if (power == 0 && first_dropped >= 5) ++digits;
  for (; power < 0 && digits != 0; ++power)
    digits = digits / 10 + (power == -1 && digits % 10 >= 5 ? 1 : 0);
  for (; power > 0 && digits != 0; --power) {
    if (digits > kMost / 10) return std::nullopt;
    digits *= 10;
  }
  if (digits > kMost) return std::nullopt;
  return is_negative ? -static_cast<int64_t>(digits) : static_cast<int64_t>(digits);
}

uint64_t JsonValue::word(uint64_t otherwise) const {
  const bool is_hex = text.starts_with("0x");
  uint64_t number = 0;
  const auto [end, error] =
      std::from_chars(text.begin() + (is_hex ? 2 : 0), text.end(), number, is_hex ? 16 : 10);
  if (error == std::errc() && end == text.end()) return number;
  if (int64_t negative = 0; read_number(text, negative)) return static_cast<uint64_t>(negative);
  const std::optional<int64_t> whole = integer();
  return whole ? static_cast<uint64_t>(*whole) : otherwise;
}

std::optional<double> JsonValue::real() const {
  double number = 0;
  return read_number(text, number) ? std::optional(number) : std::nullopt;
}

}  // namespace furrow::import
