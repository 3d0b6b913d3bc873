#include "import/chrome/event.h"

#include "base/text.h"

namespace furrow::import::chrome {
namespace {

constexpr int kMicroseconds = 3;

}  // namespace

Event::Event(const JsonValue& json) : json(json) {
  for (const JsonValue& member : json) {
    const std::string_view key = member.key;
    if (key == "ph") {
      phase = member.text.empty() ? '\0' : member.text[0];
    } else if (key == "ts") {
      time = member.scaled(kMicroseconds);
    } else if (key == "cat") {
      category = member.text;
    } else if (key == "pid") {
      pid = &member;
    } else if (key == "tid") {
      tid = &member;
    } else if (key == "dur") {
      duration = &member;
    } else if (key == "name") {
      name = member.text;
    } else if (key == "args") {
      args = &member;
    }
  }
}

Time Event::end() const {
  if (!*duration) return kNoEnd;
  Time end = 0;
  const bool overflows =
      __builtin_add_overflow(time.value_or(0), duration->scaled(kMicroseconds).value_or(-1), &end);
  return overflows ? kNoEnd - 1 : end;
}

int64_t id_in(const JsonValue& value) {
  if (!value) return 0;
  if (const std::optional<int64_t> number = value.integer()) return *number;
  return static_cast<int64_t>(trace::checksum(value.text) | uint64_t{1} << 63);
}

void append_text(std::string& label, std::string_view text) {
  if (text.find('\0') == std::string_view::npos) {
    label += text;
  } else {
    label += replaced(text, {"\0", 1}, "\\x00");
  }
}

void append_tag(std::string& label, std::string_view key, std::string_view value) {
  if (value.empty()) return;
  append_text(label += '\0', key);
  append_text(label += '\0', value.substr(0, kMaxTagBytes));
}

void append_list_tag(std::string& label, std::string_view key, const JsonValue& list) {
  const std::string_view text = list.text.substr(0, 4 * kMaxTagBytes);
  label.append(1, '\0').append(key).append(1, '\0');
  const size_t start = label.size();
  label.resize(start + text.size());
  char* out = &label[start];
  for (const char letter : text) {
    *out = letter;
    out += static_cast<uint8_t>(letter) > '"' ? 1 : 0;  // no spaces or quotes
  }
  label.resize(std::min(static_cast<size_t>(out - label.data()), start + kMaxTagBytes));
}

}  // namespace furrow::import::chrome
