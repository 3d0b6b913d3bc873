#include "base/nearest.h"

#include <algorithm>

#include "base/text.h"

namespace furrow {
namespace {

std::string folded(std::string_view word) {
  word.remove_prefix(std::min(word.size(), word.find_first_not_of('-')));
  return replaced(lowered(word), "_", "-");
}

// Letters added, dropped, changed, or swapped with a neighbour.
size_t edits_between(std::string_view one, std::string_view other) {
  std::vector<std::vector<size_t>> edits(one.size() + 1, std::vector<size_t>(other.size() + 1));
  for (size_t row = 0; row <= one.size(); ++row) {
    for (size_t column = 0; column <= other.size(); ++column) {
      size_t& least = edits[row][column] = std::max(row, column);
      if (row == 0 || column == 0) continue;
      least = std::min({edits[row - 1][column] + 1, edits[row][column - 1] + 1,
                        edits[row - 1][column - 1] + (one[row - 1] == other[column - 1] ? 0 : 1)});
      if (row > 1 && column > 1 && one[row - 1] == other[column - 2] &&
          one[row - 2] == other[column - 1]) {
        least = std::min(least, edits[row - 2][column - 2] + 1);
      }
    }
  }
  return edits.back().back();
}

}  // namespace

std::string nearest(std::string_view word, const std::vector<std::string>& candidates) {
  constexpr size_t kLongestWord = 100;
  constexpr size_t kShortestStem = 3;
  if (word.size() > kLongestWord) return "";
  const std::string typed = folded(word);
  std::string best;
  size_t least = ~size_t{0};
  for (const std::string& candidate : candidates) {
    const std::string known = folded(candidate);
    const size_t edits = edits_between(typed, known);
    const bool shares_stem = std::min(typed.size(), known.size()) >= kShortestStem &&
                             (known.starts_with(typed) || typed.starts_with(known));
    if (edits < least && (edits <= (typed.size() + 1) / 3 || shares_stem)) {
      least = edits;
      best = candidate;
    }
  }
  return best;
}

std::string did_you_mean(std::string_view word, const std::vector<std::string>& candidates) {
  const std::string best = nearest(word, candidates);
  return best.empty() ? "" : "; did you mean " + best + "?";
}

}  // namespace furrow
