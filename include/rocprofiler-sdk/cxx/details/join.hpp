// Values, containers and pairs as one string. Part of Furrow; MIT licence.
#pragma once

#include <array>
#include <ios>
#include <rocprofiler-sdk/cxx/details/mpl.hpp>
#include <sstream>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace rocprofiler::sdk::join {

enum { NoQuoteStrings = 0, QuoteStrings = 1 };

template <typename... Args>
void consume_args(Args&&...) {}

template <size_t Index>
struct triplet_config {
  static constexpr size_t index() { return Index; }
  std::string_view delimiter{};
  std::string_view prefix{};
  std::string_view suffix{};
};

using generic_config = triplet_config<0>;  // for the arguments themselves
using array_config = triplet_config<1>;
using pair_config = triplet_config<2>;

struct config : generic_config {
  using format_flags_t = std::ios_base::fmtflags;
  using base_type = generic_config;

  config() = default;
  config(std::string_view between) : base_type{between} {}
  config(const char* between) : base_type{mpl::impl::text_of(between)} {}
  config(generic_config outer) : base_type{outer} {}
  config(array_config arrays) : array{arrays} {}
  config(pair_config pairs) : pair{pairs} {}
  config(generic_config outer, array_config arrays) : base_type{outer}, array{arrays} {}
  config(generic_config outer, pair_config pairs) : base_type{outer}, pair{pairs} {}
  config(array_config arrays, pair_config pairs) : array{arrays}, pair{pairs} {}

  format_flags_t flags = std::ios_base::boolalpha;
  array_config array{", ", "[", "]"};
  pair_config pair{", ", "{", "}"};
};

namespace impl {

template <typename T>
constexpr bool is_pair = false;
template <typename First, typename Second>
constexpr bool is_pair<std::pair<First, Second>> = true;

// A path can be iterated too, but its elements are paths.
template <typename T>
constexpr bool is_list() {
  if constexpr (mpl::is_iterable<const T>::value && !mpl::has_traits<T>(0)) {
    return !std::is_same_v<T, std::decay_t<decltype(*std::begin(std::declval<const T&>()))>>;
  } else {
    return false;
  }
}

template <int Quoting, typename T>
void print(std::ostream& out, [[maybe_unused]] const config& style, const T& value) {
  if constexpr (mpl::is_string_type<T>::value) {
    const char* quote = Quoting == QuoteStrings ? "\"" : "";
    out << quote << mpl::impl::text_of(value) << quote;
  } else if constexpr (is_pair<T>) {
    impl::print<Quoting>(out << style.pair.prefix, style, value.first);
    impl::print<Quoting>(out << style.pair.delimiter, style, value.second);
    out << style.pair.suffix;
  } else if constexpr (is_list<T>()) {
    out << style.array.prefix;
    std::string_view gap;
    for (const auto& element : value) {
      impl::print<Quoting>(out << std::exchange(gap, style.array.delimiter), style, element);
    }
    out << style.array.suffix;
  } else {
    static_assert(mpl::can_stringify<const T&>::value, "this type needs an operator<<");
    out << value;
  }
}

}  // namespace impl

// Empty containers, and empty strings unless quoted, are left out. With nothing left, so are the
// prefix and suffix.
template <int Quoting = NoQuoteStrings, typename... Args>
std::string join(config style, Args&&... args) {
  std::ostringstream out;
  if ((style.flags & std::ios_base::basefield) != 0) out.unsetf(std::ios_base::basefield);
  out.setf(style.flags);
  bool any = false;
  [[maybe_unused]] const auto add = [&](const auto& value) {
    const bool quoting = Quoting == QuoteStrings && mpl::is_string_type<decltype(value)>::value;
    if (!quoting && mpl::is_empty(value)) return;
    out << (std::exchange(any, true) ? style.delimiter : style.prefix);
    impl::print<Quoting>(out, style, value);
  };
  (add(args), ...);
  if (any) out << style.suffix;
  return out.str();
}

// Takes the delimiter, prefix and suffix.
template <int Quoting = NoQuoteStrings, typename... Args>
std::string join(std::array<std::string_view, 3>&& parts, Args&&... args) {
  return sdk::join::join<Quoting>(config{generic_config{parts[0], parts[1], parts[2]}}, args...);
}

// Takes a character, a string, or one part of a config.
template <int Quoting = NoQuoteStrings, typename Delimiter, typename... Args,
          std::enable_if_t<!mpl::is_same_unqualified_identity<config, Delimiter>::value, int> = 0>
std::string join(Delimiter&& delimiter, Args&&... args) {
  if constexpr (std::is_same_v<std::decay_t<Delimiter>, char>) {
    return sdk::join::join<Quoting>(config{std::string_view{&delimiter, 1}}, args...);
  } else {
    return sdk::join::join<Quoting>(config(delimiter), args...);
  }
}

template <typename T>
std::string quoted(T&& value) {
  return '"' + sdk::join::join(config{}, value) + '"';
}

}  // namespace rocprofiler::sdk::join
