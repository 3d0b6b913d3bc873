#include "import/json_reader.h"

#include <cstring>

#include "base/error.h"
#include "base/units.h"
#include "import/limits.h"

namespace furrow::import {

JsonReader::JsonReader(const std::filesystem::path& path, Recording& recording, size_t block_bytes)
    : input_(path), recording_(recording), block_bytes_(block_bytes) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  refill();
  if (std::string_view(at_, end_).starts_with(kByteOrderMark)) at_ += kByteOrderMark.size();
}

// Keeps what has not been taken, and reads at least as much again.
bool JsonReader::refill() {
  if (is_last_) return false;
  const auto kept = static_cast<size_t>(end_ - at_);
  if (kept >= kMostJsonValueBytes)
    throw Error("one of its events takes over {}, which is the limit",
                readable_bytes(kMostJsonValueBytes));
  const size_t wanted = std::max(block_bytes_, kept);
  if (kept != 0) std::memmove(buffer_.data(), at_, kept);
  buffer_.resize(std::max(buffer_.size(), kept + wanted + JsonParser::kPadding));
  const size_t count = input_.read({&buffer_[kept], wanted});
  std::memset(&buffer_[kept + count], 0, JsonParser::kPadding);
  at_ = buffer_.data();
  end_ = at_ + kept + count;
  is_last_ = count < wanted;
  recording_.progress(input_.fraction_read());
  return true;
}

char JsonReader::peek() {
  for (;; ++at_) {
    while (at_ == end_) {
      if (!refill()) return 0;
    }
    if (!is_space(*at_) && *at_ != 0) return *at_;  // a crash can leave a tail of zeros
  }
}

bool JsonReader::enter(char bracket) {
  if (peek() != bracket) return false;
  ++at_;
  ++depth_;
  return true;
}

bool JsonReader::has_element() {
  while (peek() == ',') ++at_;
  const char next = peek();
  if (next != ']' && next != '}') return next != 0;
  ++at_;
  --depth_;
  return false;
}

std::optional<std::string> JsonReader::next_key() {
  while (has_element()) {
    const std::string key(take().string());
    if (peek() != ':') continue;
    ++at_;
    return key;
  }
  return std::nullopt;
}

// On failure it passes one letter, or all that is left of a file that was cut.
const JsonValue* JsonReader::parse() {
  using enum JsonParser::Outcome;
  if (peek() == 0) return nullptr;
  JsonParser::Outcome outcome = parser_.parse(at_, end_, is_last_);
  while (outcome == kCut && refill()) outcome = parser_.parse(at_, end_, is_last_);
  if (outcome == kWhole) {
    at_ = parser_.rest();
    if (parser_.was_mended()) ++mended_;
    return &parser_.value();
  }
  has_cut_value_ = outcome == kCut;
  at_ = has_cut_value_ ? end_ : at_ + 1;
  return nullptr;
}

const JsonValue& JsonReader::take() {
  const JsonValue* value = parse();
  return value != nullptr ? *value : JsonValue::kNone;
}

void JsonReader::skip() {
  const char first = peek();
  if (first != '"' && first != '{' && first != '[') {
    if (first != ',' && first != '}') take();
    return;
  }
  size_t open = 0;
  bool is_in_string = false;
  bool is_escaped = false;
  do {
    while (at_ == end_) {
      if (!refill()) return;
    }
    const char letter = *at_++;
    if (is_in_string) {
      is_in_string = is_escaped || letter != '"';
      is_escaped = !is_escaped && letter == '\\';
    } else if (letter == '"') {
      is_in_string = true;
    } else if (letter == '{' || letter == '[') {
      if (++open > kMostJsonDepth)
        throw Error("its JSON nests over {} deep, which is the limit", kMostJsonDepth);
    } else if (letter == '}' || letter == ']') {
      --open;
    }
  } while (open != 0 || is_in_string);
}

const JsonValue* JsonReader::next_element(std::string_view landmark) {
  if (!has_element()) return nullptr;
  const JsonValue* value = parse();
  if (value != nullptr && value->kind == JsonValue::Kind::kObject) return value;
  if (has_cut_value_) return nullptr;
  ++broken_;
  if (value != nullptr && (peek() == ',' || peek() == ']')) return &JsonValue::kNone;
  for (char next = peek(); next != 0; next = peek()) {
    if (next != '{') {
      ++at_;
    } else if (value = parse(); value != nullptr && (*value)[landmark]) {
      return value;
    }
  }
  depth_ = 0;  // what followed the array has been passed
  return nullptr;
}

void JsonReader::report() {
  recording_.mended("entries that are not valid JSON, as with control characters in a name",
                    mended_);
  recording_.unreadable("their JSON makes no sense", broken_);
  if (has_cut_value_ || input_.is_broken()) {
    recording_.cut_short();
  } else {
    recording_.mended("closing brackets that the file lacks; it may be cut short", depth_);
  }
}

}  // namespace furrow::import
