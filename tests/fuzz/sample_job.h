#pragma once

#include <filesystem>

namespace furrow::fuzz {

// A few kilobytes with every kind of chunk: two ranks on two clocks, with messages, a team of
// threads and a device. The second rank's stream is in parts, of which the first is deleted.
void write_sample_job(const std::filesystem::path& folder, int steps);

}  // namespace furrow::fuzz
