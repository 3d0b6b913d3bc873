#include "analysis/diagnose/stages.h"

namespace furrow::analysis {

std::vector<OperatorLines> lines_of_operators(const TrainingAccount& account) {
  constexpr size_t kMostOperators = 20;
  constexpr size_t kMostLines = 5;
  std::vector<OperatorLines> operators;
  bool has_lines = false;
  for (const auto& [name, time] : account.operators) {
    OperatorLines& row =
        operators.emplace_back(OperatorLines{name->text, time.count, time.total_ns, 0, {}});
    Tally all;
    for (const auto& [line, tally] : time.lines) all.merge(tally);
    row.samples = all.samples;
    for (const auto& [line, tally] : time.lines) {
      // On a busy machine a sample may be read late, and name the line that came next.
      if (tally.samples == 1) continue;
      row.lines.push_back(
          {line->place.function, function_of(*line).source, ratio(tally.ns, all.ns)});
    }
    std::ranges::sort(row.lines, {}, [](const auto& line) {
      return std::tuple(-line.share, line.source, line.function);
    });
    row.lines.resize(std::min(row.lines.size(), kMostLines));
    has_lines = has_lines || !row.lines.empty();
  }
  std::ranges::sort(operators, {},
                    [](const auto& row) { return std::pair(~row.total_ns, row.name); });
  operators.resize(has_lines ? std::min(operators.size(), kMostOperators) : 0);
  return operators;
}

}  // namespace furrow::analysis
