#include "analysis/summary/exact_sum.h"

#include <cstddef>
#include <utility>

namespace furrow::analysis {
namespace {

// The rounded sum, and what the rounding took away.
std::pair<long double, long double> sum_and_error(long double left, long double right) {
  const long double sum = left + right;
  const long double of_right = sum - left;
  return {sum, (left - (sum - of_right)) + (right - of_right)};
}

}  // namespace

void ExactSum::add(long double term) {
  size_t kept = 0;
  for (const long double part : parts_) {
    const auto [sum, error] = sum_and_error(term, part);
    if (error != 0) parts_[kept++] = error;
    term = sum;
  }
  parts_.resize(kept);
  parts_.push_back(term);
}

long double ExactSum::rounded() const {
  long double total = 0;
  for (size_t at = parts_.size(); at-- > 0;) {
    const auto [sum, error] = sum_and_error(total, parts_[at]);
    total = sum;
    if (error == 0) continue;
    // What looked like a tie is none if the smaller parts lean the same way.
    const bool leans = at > 0 && (error < 0) == (parts_[at - 1] < 0);
    const long double other = total + 2 * error;
    return leans && other - total == 2 * error ? other : total;
  }
  return total;
}

}  // namespace furrow::analysis
