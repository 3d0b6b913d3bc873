// Kinds of value that the options of several commands take. Faults are CLI::ValidationErrors.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "trace/format/rank_set.h"

namespace furrow::cli {

uint64_t nanoseconds_in(const char* flag, const std::string& given);

// "2GB" counts in thousands; "2GiB" and "2G" in 1,024s.
std::optional<uint64_t> bytes_in(std::string_view given);

trace::RankSet ranks_in(const char* flag, const std::string& given);

double percent_in(const char* flag, const std::string& given);

// An option that may repeat.
CLI::Option* add_patterns_option(CLI::App& app, const std::string& flags,
                                 std::vector<std::string>& patterns, const char* help);

}  // namespace furrow::cli
