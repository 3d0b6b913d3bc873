// The tables of one group's functions, as text. Each is left out if it would have no row.
#pragma once

#include <string>

#include "output/render/summary_report.h"

namespace furrow::output {

// "lock", or "file, lock" where the first is not nearly all. Empty if it has no blocked time.
std::string main_causes(const analysis::StateTimes& times);
// Empty for 0.
std::string duration_cell(uint64_t ns);

class FunctionTables {
 public:
  FunctionTables(const SummaryReport& report, const analysis::FunctionGroup& group, Output& output)
      : report_(report), group_(group), table_(group.table), output_(output) {}

  // Each takes the most rows to write, and leaves out those under a share of the group's time.
  void write_rows(size_t most, double least_share);
  void write_python(size_t most, double least_share);
  void write_waits(size_t most, double least_share);
  void write_lines(size_t most, double least_share);
  void write_tree(size_t most, double least_share);
  void write_calls(const analysis::FunctionTable::Row& row, size_t most);

 private:
  [[nodiscard]] std::string title(size_t row) const;
  [[nodiscard]] std::string cpu_percent(uint64_t ns) const;
  [[nodiscard]] bool is_slight(uint64_t ns, double least_share) const;
  void write_rest(size_t all, size_t written);

  const SummaryReport& report_;
  const analysis::FunctionGroup& group_;
  const analysis::FunctionTable& table_;
  Output& output_;
};

}  // namespace furrow::output
