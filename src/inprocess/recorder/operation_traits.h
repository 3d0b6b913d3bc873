// What code in the traced process needs of the table of operations, with no pointers. One use of
// `spec_of` at run time links that table in, and the loader then copies and relocates six pages of
// it in every program that starts.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "common/model/operations.h"

namespace furrow::recorder {

inline constexpr size_t kLongestTitle = [] {
  size_t longest = 0;
  for (const OperationSpec& spec : rows::kAll) longest = std::max(longest, spec.title.size());
  return longest;
}();

struct OperationTraits {
  [[nodiscard]] std::string_view title() const { return title_text.data(); }

  Domain domain;
  Shape shape;
  uint8_t arg_count;
  std::array<char, kLongestTitle + 1> title_text;
};

inline constexpr auto kOperationTraits = [] {
  std::array<OperationTraits, kOperationCount> all{};
  std::ranges::transform(rows::kAll, all.begin(), [](const OperationSpec& spec) {
    OperationTraits traits{spec.domain, spec.shape, static_cast<uint8_t>(spec.arg_count()), {}};
    std::ranges::copy(spec.title, traits.title_text.begin());
    return traits;
  });
  return all;
}();

constexpr const OperationTraits& traits_of(Operation operation) {
  return kOperationTraits[static_cast<size_t>(operation)];
}

}  // namespace furrow::recorder
