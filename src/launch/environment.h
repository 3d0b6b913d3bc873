#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace furrow::launch {

// This process's environment, with what a traced program needs. Each entry is NAME=value.
std::vector<std::string> traced_environment(const std::filesystem::path& session);

}  // namespace furrow::launch
