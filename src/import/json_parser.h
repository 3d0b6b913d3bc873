// Parses one value of JSON as profilers write it. They paste names in with no escaping, print NaN,
// leave values out and get commas wrong, and the libraries refuse a file for any of that.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "import/json_value.h"

namespace furrow::import {

class JsonParser {
 public:
  enum class Outcome : uint8_t { kWhole, kCut, kBroken };
  // So many zeros must follow the text.
  static constexpr size_t kPadding = 16;

  // Throws an Error past the limits on nesting and size. What is not `is_last` may go on past
  // `end`.
  Outcome parse(const char* start, const char* end, bool is_last);

  // These are of the last value, if it was whole. It points into the text.
  [[nodiscard]] const JsonValue& value() const { return parts_[0]; }
  [[nodiscard]] const char* rest() const { return rest_; }
  [[nodiscard]] bool was_mended() const { return was_mended_; }

 private:
  // Each returns where it has ended, or null after setting `failure_`.
  const char* parse_value(const char* at, size_t part, size_t depth);
  const char* parse_object(const char* at, size_t depth);
  const char* parse_array(const char* at, size_t depth);
  const char* parse_string(const char* at, std::string_view& text, bool is_member);
  const char* parse_odd_string(const char* start, std::string_view& text, bool is_member);
  const char* unescape(const char* at, std::string& text);
  [[nodiscard]] bool ends_member(const char* after_quote) const;
  const char* fail(const char* at);
  size_t add_part();

  const char* end_ = nullptr;
  const char* rest_ = nullptr;
  bool allows_bare_quotes_ = false;
  bool was_mended_ = false;
  Outcome failure_{};
  std::vector<JsonValue> parts_;
  size_t used_ = 0;
  std::deque<std::string> unescaped_;
};

constexpr bool is_space(char letter) { return static_cast<unsigned char>(letter - 1) < ' '; }

}  // namespace furrow::import
