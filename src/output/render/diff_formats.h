#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "analysis/diff/diff.h"
#include "output/json_writer.h"
#include "output/output.h"

namespace furrow::output {

struct DiffReport {
  const analysis::diff::Comparison& comparison;
  std::array<std::string, 2> paths;  // before and after
  std::optional<analysis::diff::Gate> gate;
  std::optional<size_t> top;  // how many rows to write, if the user said; SIZE_MAX for all
};

void write_diff_text(const DiffReport& report, Output& output);
void write_diff_json(const DiffReport& report, Output& output);

// The parts of those that tell of device time, where the comparison has any.
void write_device_change(const DiffReport& report, Output& output);
void add_device_change(JsonWriter& json, const analysis::diff::DeviceChange& change, size_t top);

// What the parts share.
void add_change(JsonWriter& json, const analysis::diff::Change& change);
void write_rest_of_changes(size_t rows, ptrdiff_t that_matter, Output& output);

// One sentence each, with no full stop.
std::string diff_headline(const analysis::diff::Comparison& comparison);
std::string gate_outcome(const analysis::diff::Gate& gate,
                         const analysis::diff::Comparison& comparison);

// "slower", and so on.
std::string_view name_of(analysis::diff::Verdict verdict);
// "1.25 s", from a time that need not be whole.
std::string diff_duration(double ns);
std::string signed_duration(double ns);
std::string short_percent(double percent, bool is_signed);
// With its scope, and fit for a terminal.
std::string range_title(const analysis::diff::RangeChange& range);

struct DiffMetric {
  std::string_view name;
  analysis::diff::Metric metric;
};

// In the order of the enumeration.
inline constexpr std::array kDiffMetrics = {
    DiffMetric{"elapsed", analysis::diff::Metric::kElapsed},
    DiffMetric{"step", analysis::diff::Metric::kStep},
};

inline constexpr std::array kDiffFormats = {
    Format{"text", write_diff_text},
    Format{"json", write_diff_json},
};

}  // namespace furrow::output
