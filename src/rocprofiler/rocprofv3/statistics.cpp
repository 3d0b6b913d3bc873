#include "rocprofiler/rocprofv3/statistics.h"

#include <algorithm>
#include <cmath>

namespace furrow::rocprofv3 {

void Durations::add(const Durations& other) {
  count += other.count;
  sum += other.sum;
  squares += other.squares;
  min = std::min(min, other.min);
  max = std::max(max, other.max);
}

double Durations::variance() const {
  if (count < 2) return 0;
  // In whole numbers, since the two terms nearly cancel.
  const __uint128_t squared_sum = __uint128_t{sum} * sum;
  const __uint128_t quotient = squared_sum / count;
  const double fraction = static_cast<double>(squared_sum % count) / static_cast<double>(count);
  return (static_cast<double>(squares - quotient) - fraction) / static_cast<double>(count - 1);
}

double Durations::deviation() const { return std::sqrt(variance()); }

Statistics statistics_of(Records& records) {
  Statistics statistics;
  for (const TableSpec& spec : kTables) {
    auto& by_name = statistics[spec.table].by_name;
    records.for_each(spec.table, [&by_name](const Record& record) {
      auto found = by_name.find(record.name);
      if (found == by_name.end()) found = by_name.emplace(record.name, Durations{}).first;
      const uint64_t ns = record.end_ns - record.start_ns;
      found->second.add({1, ns, __uint128_t{ns} * ns, ns, ns});
    });
    for (const auto& [name, durations] : by_name) statistics[spec.table].total.add(durations);
  }
  return statistics;
}

std::vector<Ranked> ranked(std::vector<Ranked> rows) {
  double total = 0;
  for (const Ranked& row : rows) total += static_cast<double>(row.durations->sum);
  for (Ranked& row : rows)
    row.percent = total == 0 ? 0 : static_cast<double>(row.durations->sum) / total * 100;
  std::ranges::sort(rows, {}, [](const Ranked& row) {
    return std::tuple(~row.durations->sum, row.name, row.table);
  });
  return rows;
}

std::vector<Ranked> ranked_names(const Statistics& statistics, Table table) {
  std::vector<Ranked> rows;
  rows.reserve(statistics[table].by_name.size());
  for (const auto& [name, durations] : statistics[table].by_name)
    rows.push_back({name, table, &durations});
  return ranked(std::move(rows));
}

}  // namespace furrow::rocprofv3
