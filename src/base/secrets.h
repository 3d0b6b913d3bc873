#pragma once

#include <string>
#include <vector>

namespace furrow {

// The command with *** for each value that is plainly a secret. It keeps its number of arguments.
std::vector<std::string> without_secrets(const std::vector<std::string>& command);

}  // namespace furrow
