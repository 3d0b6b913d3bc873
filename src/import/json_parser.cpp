#include "import/json_parser.h"

#include <utf8.h>

#include <array>
#include <bit>
#include <charconv>
#include <cstring>

#include "base/error.h"
#include "base/units.h"
#include "import/limits.h"

namespace furrow::import {
namespace {

using Kind = JsonValue::Kind;

const char* past_space(const char* at) {
  while (is_space(*at)) ++at;
  return at;
}

// The first quote, backslash or control character, eight letters at a time.
const char* past_plain_letters(const char* at) {
  constexpr uint64_t kOnes = 0x0101'0101'0101'0101;
  for (;; at += sizeof(uint64_t)) {
    uint64_t word = 0;
    std::memcpy(&word, at, sizeof word);
    const uint64_t found = (((word ^ (kOnes * '"')) - kOnes) | ((word ^ (kOnes * '\\')) - kOnes) |
                            (word - kOnes * ' ')) &
                           ~word & (kOnes << 7);
    if (found != 0) return at + std::countr_zero(found) / 8;
  }
}

constexpr auto kIsOfWord = [] {
  std::array<bool, 256> table{};
  for (size_t letter = '!'; letter <= '~'; ++letter) table[letter] = true;
  for (const char letter : std::string_view("{}[],:\""))
    table[static_cast<uint8_t>(letter)] = false;
  return table;
}();

// Of \uXXXX.
std::optional<uint16_t> code_unit(const char* at) {
  uint16_t unit = 0;
  if (at[0] != '\\' || at[1] != 'u' || std::from_chars(at + 2, at + 6, unit, 16).ptr != at + 6)
    return std::nullopt;
  return unit;
}

}  // namespace

JsonParser::Outcome JsonParser::parse(const char* start, const char* end, bool is_last) {
  end_ = end;
  for (const bool allows : {false, true}) {
    was_mended_ = allows_bare_quotes_ = allows;
    used_ = 0;
    if (!unescaped_.empty()) unescaped_.clear();
    const size_t part = add_part();
    parts_[part].key = {};
    rest_ = parse_value(start, part, 0);
    if (rest_ == end && !is_last) return Outcome::kCut;  // a number may go on
    if (rest_ != nullptr) return rest_ == start ? Outcome::kBroken : Outcome::kWhole;
    if (failure_ == Outcome::kCut) break;
  }
  return failure_;
}

const char* JsonParser::fail(const char* at) {
  failure_ = at >= end_ ? Outcome::kCut : Outcome::kBroken;
  return nullptr;
}

inline size_t JsonParser::add_part() {
  if (used_ == parts_.size()) [[unlikely]] {
    if (used_ == kMostJsonValueParts)
      throw Error("one of its events has over {} values, which is the limit",
                  readable_count(used_));
    parts_.resize(std::max<size_t>(64, 2 * used_));
  }
  return used_++;
}

[[gnu::always_inline]] inline const char* JsonParser::parse_string(const char* at,
                                                                   std::string_view& text,
                                                                   bool is_member) {
  const char* stop = past_plain_letters(at + 1);
  if (*stop != '"' || allows_bare_quotes_) [[unlikely]] {
    return parse_odd_string(at + 1, text, is_member);
  }
  text = {at + 1, stop};
  return stop + 1;
}

[[gnu::always_inline]] inline const char* JsonParser::parse_value(const char* at, size_t part,
                                                                  size_t depth) {
  JsonValue& value = parts_[part];
  value.inside = 0;
  if (*at == '"') {
    value.kind = Kind::kString;
    return parse_string(at, value.text, !value.key.empty());
  }
  if (*at != '{' && *at != '[') {
    const char* stop = at;
    while (kIsOfWord[static_cast<uint8_t>(*stop)]) ++stop;
    value.kind = Kind::kWord;
    value.text = {at, stop};
    return stop;
  }
  if (depth == kMostJsonDepth)
    throw Error("its JSON nests over {} deep, which is the limit", kMostJsonDepth);
  value.kind = *at == '{' ? Kind::kObject : Kind::kArray;
  const char* stop = *at == '{' ? parse_object(at + 1, depth + 1) : parse_array(at + 1, depth + 1);
  if (stop == nullptr) return nullptr;
  parts_[part].text = {at, stop};
  parts_[part].inside = static_cast<uint32_t>(used_ - part - 1);
  return stop;
}

const char* JsonParser::parse_object(const char* at, size_t depth) {
  for (;;) {
    at = past_space(at);
    if (*at != '"') [[unlikely]] {
      if (*at == '}') return at + 1;
      if (*at++ != ',') return fail(at - 1);
      was_mended_ = true;
      continue;
    }
    const size_t part = add_part();
    at = parse_string(at, parts_[part].key, false);
    if (at == nullptr) return nullptr;
    if (*at != ':') at = past_space(at);
    if (*at != ':') return fail(at);
    at = parse_value(past_space(at + 1), part, depth);
    if (at == nullptr) return nullptr;
    if (*at != ',') at = past_space(at);
    if (*at != ',') return *at == '}' ? at + 1 : fail(at);
    ++at;
  }
}

const char* JsonParser::parse_array(const char* at, size_t depth) {
  for (;;) {
    at = past_space(at);
    if (*at == ']') return at + 1;
    const size_t part = add_part();
    parts_[part].key = {};
    at = parse_value(at, part, depth);
    if (at == nullptr) return nullptr;
    at = past_space(at);
    if (*at != ',') return *at == ']' ? at + 1 : fail(at);
    ++at;
  }
}

// Whether a brace or another key follows, as opposed to more of a name such as f("a", "b").
bool JsonParser::ends_member(const char* after_quote) const {
  const char* at = past_space(after_quote);
  if (*at != ',') return *at == '}' || at >= end_;
  at = past_space(at + 1);
  if (*at != '"') return at >= end_;
  at = past_plain_letters(at + 1);
  if (*at != '"') return at >= end_;
  at = past_space(at + 1);
  return *at == ':' || at >= end_;
}

const char* JsonParser::parse_odd_string(const char* start, std::string_view& text,
                                         bool is_member) {
  std::string& letters = unescaped_.emplace_back();
  bool has_bare_quote = false;
  for (const char* at = start;;) {
    const char* stop = past_plain_letters(at);
    letters.append(at, stop);
    if (stop >= end_) return fail(stop);
    if (*stop == '"' && (!allows_bare_quotes_ || !is_member || ends_member(stop + 1))) {
      text = letters;
      return stop + 1;
    }
    // What has run past its line for a quote of its own has swallowed the next member.
    has_bare_quote = has_bare_quote || *stop == '"';
    if (has_bare_quote && *stop == '\n') return fail(stop);
    if (*stop == '\\') {
      at = unescape(stop, letters);
    } else {
      was_mended_ = true;
      letters += *stop;
      at = stop + 1;
    }
  }
}

const char* JsonParser::unescape(const char* at, std::string& text) {
  constexpr std::string_view kEscapes = "\"\\/bfnrt";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  if (const size_t known = kEscapes.find(at[1]); known != std::string_view::npos) {
    text += kMeanings[known];
    return at + 2;
  }
  const std::optional<uint16_t> first = code_unit(at);
  const auto is_half = [](uint16_t unit, uint16_t which) { return (unit & 0xfc00) == which; };
  const bool is_pair = first && is_half(*first, 0xd800);
  const std::optional<uint16_t> second = is_pair ? code_unit(at + 6) : std::nullopt;
  if (!first || is_half(*first, 0xdc00) || (is_pair && !(second && is_half(*second, 0xdc00)))) {
    was_mended_ = true;  // as in a path of Windows
    text += '\\';
    return at + 1;
  }
  const std::array units = {*first, second.value_or(0)};
  utf8::unchecked::utf16to8(units.begin(), units.begin() + (is_pair ? 2 : 1),
                            std::back_inserter(text));
  return at + (is_pair ? 12 : 6);
}

}  // namespace furrow::import
