#pragma once

#include <initializer_list>
#include <string_view>

namespace furrow::sdk {

// One line on standard error, for what no status can carry.
void warn(std::initializer_list<std::string_view> parts);

}  // namespace furrow::sdk
