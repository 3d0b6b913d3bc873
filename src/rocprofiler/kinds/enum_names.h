// The names of enumerators, as the compiler knows them, so that the headers are their only list.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

namespace furrow::sdk {
namespace reflection {

// Empty if no enumerator has this value.
template <auto kValue>
constexpr std::string_view spelling() {
  std::string_view text = __PRETTY_FUNCTION__;
  text.remove_prefix(text.find("kValue = ") + sizeof "kValue = " - 1);
  text = text.substr(0, text.find_first_of(";]"));
  return text[0] == '(' || (text[0] >= '0' && text[0] <= '9') ? "" : text;
}

template <auto kValue>
inline constexpr auto kTerminated = [] {
  std::array<char, spelling<kValue>().size() + 1> letters{};
  std::ranges::copy(spelling<kValue>(), letters.begin());
  return letters;
}();

}  // namespace reflection

// For each value below `kEnd`, a terminated name or an empty one.
template <typename Enum, size_t kEnd>
inline constexpr auto kEnumNames = []<size_t... kValues>(std::index_sequence<kValues...>) {
  return std::array<const char*, kEnd>{
      reflection::kTerminated<static_cast<Enum>(kValues)>.data()...};
}(std::make_index_sequence<kEnd>());

// The names of the values before `kLast`, each without its first `skipped` letters.
template <auto kLast>
constexpr auto names_before(size_t skipped = 0) {
  auto names = kEnumNames<decltype(kLast), kLast>;
  for (const char*& name : names) name += skipped;
  return names;
}

// A C caller can pass any number for an enumeration, which C++ may not load as one.
template <typename Enum>
uint32_t number_of(const Enum& value) {
  static_assert(sizeof value == sizeof(uint32_t));
  uint32_t number = 0;
  __builtin_memcpy(&number, &value, sizeof number);
  return number;
}

}  // namespace furrow::sdk
