// The figures of a summary's row, for the formats that programs read.
#pragma once

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "analysis/summary/summary.h"

namespace furrow::output {

struct SummaryField {
  std::string_view name;
  uint64_t (*of)(const analysis::Row&);
};

inline constexpr auto kSummaryFields = std::to_array<SummaryField>({
    {"count", [](const analysis::Row& row) { return row.durations.count(); }},
    {"total_ns", [](const analysis::Row& row) { return row.total_ns(); }},
    {"self_ns", [](const analysis::Row& row) { return row.self_ns; }},
    {"min_ns", [](const analysis::Row& row) { return row.durations.min(); }},
    {"max_ns", [](const analysis::Row& row) { return row.durations.max(); }},
    {"mean_ns", [](const analysis::Row& row) { return row.durations.mean(); }},
    {"p50_ns", [](const analysis::Row& row) { return row.durations.percentile(50); }},
    {"p99_ns", [](const analysis::Row& row) { return row.durations.percentile(99); }},
    {"unfinished", [](const analysis::Row& row) { return row.unfinished; }},
});

// Each of these times has each of the fields below.
struct SpreadTime {
  std::string_view name;
  analysis::Spread analysis::OverRanks::* spread;
};

inline constexpr auto kSpreadTimes = std::to_array<SpreadTime>({
    {"total", &analysis::OverRanks::total},
    {"self", &analysis::OverRanks::self},
});

inline constexpr std::array kSpreadFields = {"min_ns", "mean_ns", "max_ns", "min_rank", "max_rank"};

inline std::array<uint64_t, kSpreadFields.size()> figures_of(const analysis::OverRanks& over,
                                                             const SpreadTime& time) {
  const analysis::Spread& spread = over.*time.spread;
  return {spread.min_ns, over.mean_ns(spread), spread.max_ns, spread.min_rank, spread.max_rank};
}

struct ValueField {
  std::string_view name;
  long double (*of)(const analysis::Details::Values&);
};

inline constexpr auto kValueFields = std::to_array<ValueField>({
    {"min", [](const analysis::Details::Values& values) { return values.min; }},
    {"mean", [](const analysis::Details::Values& values) { return values.mean(); }},
    {"max", [](const analysis::Details::Values& values) { return values.max; }},
    {"last", [](const analysis::Details::Values& values) { return values.last; }},
    {"sum", [](const analysis::Details::Values& values) { return values.sum; }},
});

// A whole number with all its digits, and any other with those that a double has.
inline std::string exact_number(long double number) {
  if (number == std::trunc(number) && std::abs(number) < 0x1p64L)
    return fmt::format("{:.0f}", number);
  const auto rounded = static_cast<double>(number);
  return std::isfinite(rounded) ? fmt::format("{}", rounded) : fmt::format("{:.17g}", number);
}

inline std::string all_values(const analysis::Details::Tag& tag) {
  return fmt::format("{}{}", fmt::join(tag.values, ", "), tag.has_more ? ", ..." : "");
}

}  // namespace furrow::output
