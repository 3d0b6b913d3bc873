#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace furrow::import {

// A value lies in one array with all that is inside it, which follows it. Asking for what is
// absent, or of another kind, gives nothing and never throws.
struct JsonValue {
  enum class Kind : uint8_t { kAbsent, kWord, kString, kArray, kObject };  // a number is a word

  struct Iterator {
    const JsonValue& operator*() const { return *at; }
    Iterator& operator++() {
      at += 1 + at->inside;
      return *this;
    }
    bool operator==(const Iterator&) const = default;

    const JsonValue* at;
  };

  // Its members or elements.
  [[nodiscard]] Iterator begin() const { return {this + 1}; }
  [[nodiscard]] Iterator end() const { return {this + 1 + inside}; }
  const JsonValue& operator[](std::string_view name) const;
  [[nodiscard]] const JsonValue& element(size_t index) const;

  explicit operator bool() const { return kind != Kind::kAbsent; }
  [[nodiscard]] std::string_view string() const { return kind == Kind::kString ? text : ""; }

  // These also read a number that is in quotes.

  // The number times 10^`shift`, exactly, and rounded to the nearest.
  [[nodiscard]] std::optional<int64_t> scaled(int shift) const;
  [[nodiscard]] std::optional<int64_t> integer() const { return scaled(0); }
  // The bits of a whole number, signed or unsigned, also as "0x7f". Anything else gives
  // `otherwise`.
  [[nodiscard]] uint64_t word(uint64_t otherwise = 0) const;
  [[nodiscard]] std::optional<double> real() const;

  static const JsonValue kNone;

  std::string_view key;   // of a member
  std::string_view text;  // a string's letters, or anything else as it is written
  Kind kind = Kind::kAbsent;
  uint32_t inside = 0;
};

}  // namespace furrow::import
