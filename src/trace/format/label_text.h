// How a label or a frame is stored: its title, and then each tag's key and value, with a NUL before
// each. A place is the first tags, whose keys start with @.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "trace/format/label.h"

namespace furrow::trace {

std::string label_text(std::string_view title, const Place& place);
// A tag with no value is left out.
void add_tag(std::string& text, std::string_view key, std::string_view value);
// Returns the text up to the next NUL, and removes both.
std::string_view take_part(std::string_view& text);
// All of them, as of a command line.
std::vector<std::string> parts_of(std::string_view text);

// Sets the label's name, place and tags.
void read_label_text(std::string_view text, Label& label);

}  // namespace furrow::trace
