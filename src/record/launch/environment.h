#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/ring/session.h"

namespace furrow::launch {

// This process's environment, with what a traced program needs. Each entry is NAME=value.
std::vector<std::string> traced_environment(const std::filesystem::path& session,
                                            const ring::Settings& settings,
                                            const std::string& invitation,
                                            const std::vector<std::string>& command);

// What the user has set that keeps a domain from being recorded, as warnings.
std::vector<std::string> obstacles_in_environment(const ring::Settings& settings);

}  // namespace furrow::launch
