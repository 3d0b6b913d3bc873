// Patterns for names, as in a shell: * ? [a-z] [!a-z], and \ before a letter that stands for
// itself. Not fnmatch, which may allocate and follows the program's locale.
#pragma once

#include <cstdint>
#include <string_view>

namespace furrow::pattern {
namespace detail {

// One UTF-8 sequence, as a number that sorts as its code point does.
constexpr uint32_t take_letter(std::string_view& text) {
  uint32_t letter = static_cast<uint8_t>(text[0]);
  const size_t most_bytes = letter >= 0xc0 ? 4 : 1;
  size_t bytes = 1;
  for (; bytes < most_bytes && bytes < text.size() && (text[bytes] & 0xc0) == 0x80; ++bytes) {
    letter = letter << 8 | static_cast<uint8_t>(text[bytes]);
  }
  text.remove_prefix(bytes);
  return letter;
}

constexpr bool take(std::string_view& pattern, char sign) {
  const bool is_next = pattern.starts_with(sign);
  if (is_next) pattern.remove_prefix(1);
  return is_next;
}

struct Outcome {
  bool matches = false;
  const char* fault = nullptr;
};

// Takes what stands for one letter off a pattern that is not empty.
constexpr Outcome take_item(std::string_view& pattern, uint32_t letter) {
  const char* fault = nullptr;
  const auto take_plain = [&]() -> uint32_t {
    if (!take(pattern, '\\') || !pattern.empty()) return take_letter(pattern);
    fault = "it ends in a lone \\; write \\\\ for a backslash";
    return 0;
  };
  if (take(pattern, '?')) return {true};
  if (!take(pattern, '[')) return {take_plain() == letter, fault};

  const bool is_negated = take(pattern, '!') || take(pattern, '^');
  bool found = false;
  do {
    if (pattern.empty()) return {false, "a [ has no ]; write \\[ for a bracket"};
    if (pattern.starts_with("[:"))
      return {false, "classes such as [:digit:] are not known; write [0-9]"};
    const uint32_t low = take_plain();
    const bool is_run = pattern.size() > 1 && pattern[1] != ']' && take(pattern, '-');
    const uint32_t high = is_run ? take_plain() : low;
    if (high < low) fault = "a run of letters in [ ] goes backwards";
    found = found || (low <= letter && letter <= high);
  } while (!take(pattern, ']'));
  return {found != is_negated, fault};
}

}  // namespace detail

// What is wrong with it, or null.
constexpr const char* fault_in(std::string_view pattern) {
  if (pattern.empty()) return "it is empty; * matches every name";
  while (!pattern.empty()) {
    if (const char* fault = detail::take_item(pattern, 0).fault) return fault;
  }
  return nullptr;
}

// Whether it matches all of the text.
constexpr bool matches(std::string_view pattern, std::string_view text) {
  // Only the last * is ever retried, so the time is at most the product of the lengths.
  bool has_star = false;
  std::string_view after_star;
  std::string_view text_at_star;
  while (!pattern.empty() || !text.empty()) {
    if (detail::take(pattern, '*')) {
      has_star = true;
      after_star = pattern;
      text_at_star = text;
    } else if (pattern.empty() || text.empty() ||
               !detail::take_item(pattern, detail::take_letter(text)).matches) {
      if (!has_star || text_at_star.empty()) return false;
      detail::take_letter(text_at_star);
      pattern = after_star;
      text = text_at_star;
    }
  }
  return true;
}

}  // namespace furrow::pattern
