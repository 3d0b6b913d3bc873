// The figures of a summary's row, for the formats that programs read.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "analysis/summary.h"

namespace furrow::exporting {

struct SummaryField {
  std::string_view name;
  uint64_t (*of)(const analysis::Row&);
};

inline constexpr auto kSummaryFields = std::to_array<SummaryField>({
    {"count", [](const analysis::Row& row) { return row.durations.count(); }},
    {"total_ns", [](const analysis::Row& row) { return row.durations.total(); }},
    {"self_ns", [](const analysis::Row& row) { return row.self_ns; }},
    {"min_ns", [](const analysis::Row& row) { return row.durations.min(); }},
    {"max_ns", [](const analysis::Row& row) { return row.durations.max(); }},
    {"mean_ns", [](const analysis::Row& row) { return row.durations.mean(); }},
    {"p50_ns", [](const analysis::Row& row) { return row.durations.percentile(50); }},
    {"p99_ns", [](const analysis::Row& row) { return row.durations.percentile(99); }},
    {"unfinished", [](const analysis::Row& row) { return row.unfinished; }},
});

}  // namespace furrow::exporting
