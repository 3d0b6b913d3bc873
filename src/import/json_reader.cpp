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

bool JsonReader::has_document() {
  bool has_other_text = false;
  for (; peek() != 0 && peek() != '{' && peek() != '['; ++at_) has_other_text = true;
  if (has_other_text) ++mended_;
  return peek() != 0;
}

bool JsonReader::enter(char bracket) {
  if (peek() != bracket) return false;
  ++at_;
  closers_ += bracket == '[' ? ']' : '}';
  return true;
}

bool JsonReader::has_element() {
  for (char next = peek(); next != 0; next = peek()) {
    if (next != ',' && next != ']' && next != '}') return true;
    ++at_;
    if (closers_.ends_with(next)) {
      closers_.pop_back();
      break;
    }
    if (next != ',') ++mended_;
  }
  return false;
}

std::optional<std::string> JsonReader::next_key() {
  while (has_element()) {
    const JsonValue& value = take();
    if (value.kind == JsonValue::Kind::kObject) ++broken_;  // its array has been closed too soon
    std::string key(value.string());
    if (peek() != ':') continue;
    ++at_;
    return key;
  }
  return std::nullopt;
}

// On failure it passes one letter.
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
  // A stray quote can run to the end as well, so look for more. Each try reads all that is left.
  constexpr size_t kMostFalseCuts = 256;
  has_cut_value_ = has_cut_value_ || outcome == kCut;
  at_ = outcome == kCut && ++false_cuts_ > kMostFalseCuts ? end_ : at_ + 1;
  return nullptr;
}

const JsonValue& JsonReader::take() {
  const JsonValue* value = parse();
  if (has_cut_value_) at_ = end_;
  return value != nullptr ? *value : JsonValue::kNone;
}

void JsonReader::skip() {
  const char first = peek();
  if (first != '"' && first != '{' && first != '[') {
    if (first != ',' && first != '}') take();
    return;
  }
  // A quote ends a string only if what may follow one does.
  enum class In : uint8_t { kNone, kString, kEscape, kQuote } in = In::kNone;
  for (size_t open = 0;; ++at_) {
    while (at_ == end_) {
      if (!refill()) return;
    }
    const char letter = *at_;
    if (in == In::kQuote && !is_space(letter)) {
      in =
          std::string_view(",:]}").find(letter) != std::string_view::npos ? In::kNone : In::kString;
      if (in == In::kNone && open == 0) return;
    }
    if (in == In::kString) {
      if (letter == '"' || letter == '\\') in = letter == '"' ? In::kQuote : In::kEscape;
    } else if (in == In::kEscape || letter == '"') {
      in = In::kString;
    } else if (letter == '{' || letter == '[') {
      if (++open > kMostJsonDepth)
        throw Error("its JSON nests over {} deep, which is the limit", kMostJsonDepth);
    } else if ((letter == '}' || letter == ']') && --open == 0) {
      ++at_;
      return;
    }
  }
}

const JsonValue* JsonReader::next_element(std::string_view landmark) {
  if (!has_element()) return nullptr;
  const JsonValue* value = parse();
  if (value != nullptr && value->kind == JsonValue::Kind::kObject) {
    is_counted_ = false;
    return value;
  }
  if (value != nullptr && (peek() == ',' || peek() == ']')) {
    if (!std::exchange(is_counted_, true)) ++broken_;
    return &JsonValue::kNone;
  }
  for (char before = 0, next = peek(); next != 0; before = std::exchange(next, peek())) {
    if (next != '{' || before == ':') {
      ++at_;
    } else if (value = parse(); value != nullptr && (*value)[landmark]) {
      has_cut_value_ = false;
      if (!std::exchange(is_counted_, false)) ++broken_;
      return value;
    }
  }
  if (!has_cut_value_) ++broken_;
  closers_.clear();  // what followed the array has been passed
  return nullptr;
}

void JsonReader::report() {
  recording_.mended("entries that are not valid JSON, as with control characters in a name",
                    mended_);
  recording_.unreadable("their JSON makes no sense", broken_);
  if (has_cut_value_ || input_.is_broken()) {
    recording_.cut_short();
  } else {
    recording_.mended("closing brackets that the file lacks; it may be cut short", closers_.size());
  }
}

}  // namespace furrow::import
