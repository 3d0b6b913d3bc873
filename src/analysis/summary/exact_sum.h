#pragma once

#include <vector>

namespace furrow::analysis {

// A sum that is rounded only once, and so does not depend on the order of its terms. It is kept as
// parts whose digits do not overlap, after Shewchuk.
class ExactSum {
 public:
  void add(long double term);
  [[nodiscard]] long double rounded() const;
  void serialize(auto& archive) { archive(parts_); }

  // Smallest first. They add up to it exactly.
  [[nodiscard]] const std::vector<long double>& parts() const { return parts_; }

 private:
  std::vector<long double> parts_;
};

}  // namespace furrow::analysis
