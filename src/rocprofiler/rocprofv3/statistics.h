#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "rocprofiler/rocprofv3/records.h"

namespace furrow::rocprofv3 {

// In ns.
struct Durations {
  void add(const Durations& other);
  [[nodiscard]] double mean() const {
    return static_cast<double>(sum) / static_cast<double>(count);
  }
  [[nodiscard]] double variance() const;  // of a sample
  [[nodiscard]] double deviation() const;

  uint64_t count = 0;
  uint64_t sum = 0;
  __uint128_t squares = 0;  // 64 bits overflow at 4.3 s
  uint64_t min = ~uint64_t{0};
  uint64_t max = 0;
};

struct TableStatistics {
  Durations total;
  std::map<std::string, Durations, std::less<>> by_name;
};

using Statistics = ByTable<TableStatistics>;

Statistics statistics_of(Records& records);

struct Ranked {
  std::string_view name;
  Table table;
  const Durations* durations;
  double percent = 0;
};

// The longest first, each with its share of the sum.
std::vector<Ranked> ranked(std::vector<Ranked> rows);
std::vector<Ranked> ranked_names(const Statistics& statistics, Table table);

}  // namespace furrow::rocprofv3
