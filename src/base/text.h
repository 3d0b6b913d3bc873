// Keeps users' text as text, wherever it goes.
#pragma once

#include <charconv>
#include <string>
#include <string_view>
#include <vector>

namespace furrow {

std::string replaced(std::string_view text, std::string_view part, std::string_view with);
std::string lowered(std::string_view text);  // only its ASCII letters

// Takes a number off the start of the text. If there is none, it leaves both as they were.
template <typename Number>
bool take_number(std::string_view& text, Number& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error == std::errc()) text = {end, text.end()};
  return error == std::errc();
}

// Whether the text is a number and no more.
bool read_number(std::string_view text, auto& number) {
  return take_number(text, number) && text.empty();
}

// Bytes that are not UTF-8 become \xNN, so that different names stay different.
std::string to_utf8(std::string_view bytes);

// The rest take valid UTF-8.

// With nothing that a terminal would act on.
std::string printable(std::string_view text);

// Cut to `letters` code points, with an ellipsis if it was longer.
std::string shortened(std::string_view text, size_t letters);

// Quoted as RFC 4180 asks. A field that a spreadsheet would run gets a leading apostrophe.
std::string csv_field(std::string_view text);

// As one would type it into a shell.
std::string shell_word(std::string_view word);
std::string shell_command(const std::vector<std::string>& words);

}  // namespace furrow
