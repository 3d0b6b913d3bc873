// A side of a comparison may be a folder of repeated runs.
#pragma once

#include <filesystem>
#include <vector>

#include "analysis/diff/profile.h"

namespace furrow::analysis::diff {

// The path itself, unless it is a folder of traces. Throws an Error if it is a folder with neither.
std::vector<std::filesystem::path> traces_in(const std::filesystem::path& path);

// Adds a run to the others of its side. Throws an Error that names the trace if one is damaged, or
// if it is of another program.
void add_repeat(Profile& side, Profile repeat);

// Whether the two have little or no time in ranges or operators of the same names.
bool are_unrelated(const Profile& one, const Profile& other);

}  // namespace furrow::analysis::diff
