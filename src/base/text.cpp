#include "base/text.h"

#include <fmt/core.h>
#include <utf8/checked.h>

#include <algorithm>
#include <cctype>
#include <cstdint>

namespace furrow {
namespace {

std::string escaped(char byte) { return fmt::format("\\x{:02x}", static_cast<uint8_t>(byte)); }

}  // namespace

std::string replaced(std::string_view text, std::string_view part, std::string_view with) {
  std::string out;
  for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part)) {
    out.append(text.substr(0, at)).append(with);
    text.remove_prefix(at + part.size());
  }
  out += text;
  return out;
}

std::string lowered(std::string_view text) {
  std::string out(text);
  for (char& letter : out) letter = static_cast<char>(std::tolower(static_cast<uint8_t>(letter)));
  return out;
}

std::string to_utf8(std::string_view bytes) {
  // The reader calls this for every name, and nearly all are ASCII.
  if (std::ranges::all_of(bytes, [](char byte) { return static_cast<uint8_t>(byte) < 0x80; })) {
    return std::string(bytes);
  }
  std::string text;
  for (const char* next = bytes.begin(); next != bytes.end();) {
    const char* const invalid = utf8::find_invalid(next, bytes.end());
    text.append(next, invalid);
    next = invalid;
    if (next != bytes.end()) text += escaped(*next++);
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
  std::string valid = to_utf8(text);
  auto end = valid.begin();
  for (; letters != 0 && end != valid.end(); --letters) utf8::next(end, valid.end());
  if (end != valid.end()) valid.replace(end, valid.end(), "...");
  return valid;
}

std::string csv_field(std::string_view text) {
  const bool is_formula = text.find_first_of("=+-@\t\r") == 0;
  std::string field = (is_formula ? "'" : "") + std::string(text);
  if (field.find_first_of(",\"\r\n") == std::string::npos) return field;
  return '"' + replaced(field, "\"", "\"\"") + '"';
}

std::string shell_word(std::string_view word) {
  const auto is_plain = [](char letter) {
    return std::isalnum(static_cast<uint8_t>(letter)) != 0 ||
           std::string_view("_-+=/.,:@%").find(letter) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  return '\'' + replaced(word, "'", "'\\''") + '\'';
}

std::string shell_command(const std::vector<std::string>& words) {
  std::string command;
  for (const std::string& word : words) command += (command.empty() ? "" : " ") + shell_word(word);
  return command;
}

}  // namespace furrow
