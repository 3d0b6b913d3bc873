// Loops over a list, as one call. `part` is a function of an item, or a pointer to its member.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace furrow {

template <typename Part = std::identity>
uint64_t sum_of(auto&& items, Part part = {}) {
  uint64_t sum = 0;
  for (const auto& item : items) sum += std::invoke(part, item);
  return sum;
}

template <typename Value>
std::vector<Value> list_of(auto&& items, const auto& part) {
  std::vector<Value> values;
  values.reserve(std::size(items));
  for (auto&& item : items) values.emplace_back(std::invoke(part, item));
  return values;
}

}  // namespace furrow
