// Which events the user wants, as `furrow record` hands it to each process.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "common/model/pattern.h"

namespace furrow::ring {

class Patterns {
 public:
  static constexpr size_t kBytes = 4096;

  // Returns false if there is no room.
  bool add(std::string_view pattern) {
    if (pattern.size() >= kBytes - used_) return false;
    std::ranges::copy(pattern, &text_[used_]);
    used_ += pattern.size() + 1;
    return true;
  }

  [[nodiscard]] bool is_empty() const { return used_ == 0; }

  [[nodiscard]] bool match(std::string_view name) const {
    for (std::string_view rest(text_.data(), std::min(used_, kBytes)); !rest.empty();) {
      const size_t bytes = std::min(rest.find('\0'), rest.size() - 1);
      if (pattern::matches({rest.data(), bytes}, name)) return true;
      rest.remove_prefix(bytes + 1);
    }
    return false;
  }

 private:
  std::array<char, kBytes> text_{};  // each with a terminator
  size_t used_ = 0;
};

struct Selection {
  static constexpr uint64_t kNoEnd = ~uint64_t{0};

  [[nodiscard]] bool has_window() const { return from_ns != 0 || until_ns != kNoEnd; }
  [[nodiscard]] bool is_everything() const {
    return include.is_empty() && exclude.is_empty() && capture.is_empty() && !has_window();
  }

  Patterns include;
  Patterns exclude;
  Patterns capture;
  uint64_t first_occurrence = 1;  // of a range that `capture` matches
  uint64_t last_occurrence = kNoEnd;
  uint64_t from_ns = 0;  // CLOCK_MONOTONIC
  uint64_t until_ns = kNoEnd;
};

}  // namespace furrow::ring
