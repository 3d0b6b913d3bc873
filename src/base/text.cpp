#include "base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdint>

namespace furrow {
namespace {

bool is_continuation(char byte) { return (static_cast<uint8_t>(byte) & 0xc0) == 0x80; }

// The length of the well-formed sequence at the start, or 0.
size_t sequence_length(std::string_view bytes) {
  const auto lead = static_cast<uint8_t>(bytes[0]);
  if (lead < 0x80) return 1;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  size_t length = 2;
  if (lead >= 0xe0) length = lead >= 0xf0 ? 4 : 3;
  if (bytes.size() < length || !std::ranges::all_of(bytes.substr(1, length - 1), is_continuation)) {
    return 0;
  }
  const auto second = static_cast<uint8_t>(bytes[1]);
  const bool overlong = (lead == 0xe0 && second < 0xa0) || (lead == 0xf0 && second < 0x90);
  const bool not_a_letter = (lead == 0xed && second > 0x9f) || (lead == 0xf4 && second > 0x8f);
  return overlong || not_a_letter ? 0 : length;
}

std::string escaped(char byte) { return fmt::format("\\x{:02x}", static_cast<uint8_t>(byte)); }

std::string replaced(std::string_view text, char letter, std::string_view with) {
  std::string out;
  for (const char& next : text) out += next == letter ? with : std::string_view(&next, 1);
  return out;
}

}  // namespace

std::string to_utf8(std::string_view bytes) {
  if (std::ranges::all_of(bytes, [](char byte) { return static_cast<uint8_t>(byte) < 0x80; })) {
    return std::string(bytes);
  }
  std::string text;
  while (!bytes.empty()) {
    const size_t length = sequence_length(bytes);
    text += length == 0 ? escaped(bytes[0]) : std::string(bytes.substr(0, length));
    bytes.remove_prefix(std::max<size_t>(length, 1));
  }
  return text;
}

std::string printable(std::string_view text) {
  std::string out;
  for (size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<uint8_t>(text[at]);
    if (byte == 0xc2 && at + 1 < text.size() && static_cast<uint8_t>(text[at + 1]) < 0xa0) {
      out += escaped(text[++at]);  // a C1 control
    } else if (byte < 0x20 || byte == 0x7f) {
      out += escaped(text[at]);
    } else {
      out += text[at];
    }
  }
  return out;
}

std::string shortened(std::string_view text, size_t letters) {
  size_t seen = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (!is_continuation(text[at]) && seen++ == letters) {
      return std::string(text.substr(0, at)) + "...";
    }
  }
  return std::string(text);
}

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  size_t plain_from = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<uint8_t>(text[at]);
    if (byte >= 0x20 && byte != '"' && byte != '\\') continue;
    out += text.substr(plain_from, at - plain_from);
    out += byte < 0x20 ? fmt::format("\\u{:04x}", byte) : std::string{'\\', text[at]};
    plain_from = at + 1;
  }
  out += text.substr(plain_from);
  out += '"';
}

std::string json_string(std::string_view text) {
  std::string out;
  append_json_string(out, text);
  return out;
}

std::string csv_field(std::string_view text) {
  const bool is_formula = text.find_first_of("=+-@\t\r") == 0;
  std::string field = (is_formula ? "'" : "") + std::string(text);
  if (field.find_first_of(",\"\r\n") == std::string::npos) return field;
  return '"' + replaced(field, '"', "\"\"") + '"';
}

std::string shell_word(std::string_view word) {
  const auto is_plain = [](char letter) {
    return std::isalnum(static_cast<uint8_t>(letter)) != 0 ||
           std::string_view("_-+=/.,:@%").find(letter) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  return '\'' + replaced(word, '\'', "'\\''") + '\'';
}

std::string shell_command(const std::vector<std::string>& words) {
  std::string command;
  for (const std::string& word : words) command += (command.empty() ? "" : " ") + shell_word(word);
  return command;
}

}  // namespace furrow
