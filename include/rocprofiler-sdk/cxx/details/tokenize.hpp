// Splitting and converting text. Part of Furrow; MIT licence.
#pragma once

#include <algorithm>
#include <functional>
#include <rocprofiler-sdk/cxx/details/mpl.hpp>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace rocprofiler::sdk::parse {

// What operator>> reads from the text, or T{} if it reads nothing.
template <typename T>
T from_string(const std::string& text) {
  T value{};
  std::istringstream in{text};
  in >> value;
  return value;
}

template <typename T>
T from_string(const char* text) {
  return parse::from_string<T>(std::string{mpl::impl::text_of(text)});
}

// Splits at any of the characters, and drops empty tokens. Each token goes through `convert`.
template <typename Container = std::vector<std::string>,
          typename Value = typename Container::value_type,
          typename Convert = std::function<Value(Value&&)>>
Container tokenize(
    std::string_view line, std::string_view delimiters = "\"',;: ",
    Convert&& convert = [](Value&& token) -> Value { return std::move(token); }) {
  Container tokens{};
  while (!line.empty()) {
    const auto token = line.substr(0, line.find_first_of(delimiters));
    if (!token.empty()) mpl::emplace(tokens, convert(Value(token)));
    line.remove_prefix(std::min(line.size(), token.size() + 1));
  }
  return tokens;
}

// Splits at any of the strings, and keeps empty tokens. Of two that match, the first listed wins.
template <typename Container = std::vector<std::string>, typename Delimiter = std::string_view,
          typename Value = typename Container::value_type,
          typename Convert = Value (*)(Delimiter&&)>
Container tokenize(
    std::string_view line, const std::vector<Delimiter>& delimiters,
    Convert&& convert = [](Delimiter&& token) -> Value { return Value{token}; }) {
  Container tokens{};
  const auto add = [&](std::string_view token) {
    if constexpr (std::is_invocable_v<Convert&, std::string_view>) {
      mpl::emplace(tokens, convert(std::string_view{token}));
    } else {
      mpl::emplace(tokens, convert(std::string{token}));
    }
  };
  size_t start = 0;
  for (size_t at = 0; at < line.size(); at = std::max(at + 1, start)) {
    for (const auto& each : delimiters) {
      const auto delimiter = mpl::impl::text_of(each);
      if (delimiter.empty() || line.substr(at, delimiter.size()) != delimiter) continue;
      add(line.substr(start, at - start));
      start = at + delimiter.size();
      break;
    }
  }
  add(line.substr(start));
  return tokens;
}

// Replaces each stretch from a `begin` up to, but without, the next `end` by what `change` makes of
// it. With an empty `end`, the stretch is `begin` alone.
template <typename Change = std::function<std::string(const std::string&)>>
std::string str_transform(std::string_view input, std::string_view begin, std::string_view end,
                          Change&& change) {
  std::string output;
  while (!begin.empty() || !end.empty()) {
    const size_t from = input.find(begin);
    if (from == std::string_view::npos) break;
    const size_t to = input.find(end, from + std::max<size_t>(begin.size(), 1));
    if (to == std::string_view::npos) break;
    std::string stretch{input.substr(from, to - from)};
    output += input.substr(0, from);
    output += change(stretch);
    input.remove_prefix(to);
  }
  output += input;
  return output;
}

}  // namespace rocprofiler::sdk::parse
