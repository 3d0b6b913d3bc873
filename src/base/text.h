// Keeps users' text as text, wherever it goes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace furrow {

// Bytes that are not UTF-8 become \xNN, so that different names stay different.
std::string to_utf8(std::string_view bytes);

// The rest take valid UTF-8.

// With nothing that a terminal would act on.
std::string printable(std::string_view text);

// Cut to `letters` code points, with an ellipsis if it was longer.
std::string shortened(std::string_view text, size_t letters);

void append_json_string(std::string& out, std::string_view text);
std::string json_string(std::string_view text);

// Quoted as RFC 4180 asks. A field that a spreadsheet would run gets a leading apostrophe.
std::string csv_field(std::string_view text);

// As one would type it into a shell.
std::string shell_word(std::string_view word);
std::string shell_command(const std::vector<std::string>& words);

}  // namespace furrow
