// Text by the room that it takes on a terminal. All of it is printable UTF-8.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace furrow::output {

// In cells: two for a wide character, and none for a combining one.
size_t width_of(std::string_view text);

// At most `width` cells. What is in brackets goes first, such as a template's arguments, and then
// the middle. Leading spaces stay.
std::string shortened_in_middle(std::string_view name, size_t width);

// The same for each, except that names that differ still do.
void shorten_apart(const std::vector<std::string*>& names, size_t width);

// What goes before a name in a tree. Beyond some depth, the depth is given as a number.
// `step` is the spaces for each level.
std::string indent_for(size_t depth, size_t columns, size_t step = 2);

// The three in a row, with `name` shortened so that they fit in `columns`. 0 is no limit.
std::string fitted_line(size_t columns, std::string_view before, std::string_view name,
                        std::string_view after = "");

}  // namespace furrow::output
