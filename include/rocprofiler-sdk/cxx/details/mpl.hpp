// Questions about types, and helpers built on them. Part of Furrow; MIT licence.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace rocprofiler::sdk::mpl {

template <typename T>
struct unqualified_identity : std::decay<T> {};
template <typename T>
using unqualified_identity_t = std::decay_t<T>;
template <typename T, typename U>
struct is_same_unqualified_identity : std::is_same<std::decay_t<T>, std::decay_t<U>> {};

namespace impl {

template <typename T, typename... Choices>
constexpr bool is_one_of = (std::is_same_v<T, Choices> || ...);

template <template <typename...> class Use, typename Void, typename... Ts>
constexpr bool detected = false;
template <template <typename...> class Use, typename... Ts>
constexpr bool detected<Use, std::void_t<Use<Ts...>>, Ts...> = true;

// Whether Use<Ts...> is well formed.
template <template <typename...> class Use, typename... Ts>
using allows = std::bool_constant<detected<Use, void, Ts...>>;

template <typename T>
using traits_of = typename T::traits_type;
template <typename T>
using value_of = typename T::value_type;
template <typename T>
using key_of = typename T::key_type;
template <typename T>
using mapped_of = typename T::mapped_type;
template <typename T>
using emptiness = decltype(std::declval<T>().empty());
template <typename T>
using streaming = decltype(std::declval<std::ostream&>() << std::declval<T>());
template <typename T>
using iteration = decltype(std::begin(std::declval<T&>()) != std::end(std::declval<T&>()));
template <typename T, typename Size>
using reserving = decltype(std::declval<T&>().reserve(std::declval<Size>()));
template <typename T, typename... Args>
using appending = decltype(std::declval<T&>().emplace_back(std::declval<Args>()...));

// The characters of any string type. Null is empty, and a full array needs no terminator.
template <typename T>
std::string_view text_of(const T& text) {
  if constexpr (std::extent_v<T> != 0) {
    const auto* end = std::find(std::begin(text), std::end(text), '\0');
    return {text, static_cast<size_t>(end - text)};
  } else if constexpr (std::is_pointer_v<T>) {
    return text != nullptr ? text : "";
  } else {
    return text;
  }
}

template <typename T>
struct supported_string {
  using type = T;
  using return_type = T;
  static constexpr bool value = true;
  static constexpr T default_value() { return T{}; }
  T operator()(const char* text) const { return text != nullptr ? T{text} : T{}; }
};

}  // namespace impl

// The types that a name_info can keep its names in.
template <typename T>
struct string_support {
  using type = T;
  using return_type = void;
  static constexpr bool value = false;
  static constexpr void default_value() {}
};
template <>
struct string_support<const char*> : impl::supported_string<const char*> {};
template <>
struct string_support<std::string_view> : impl::supported_string<std::string_view> {};
template <>
struct string_support<std::string> : impl::supported_string<std::string> {};

template <typename T>
struct is_string_type
    : std::bool_constant<
          impl::is_one_of<std::decay_t<T>, char*, const char*, std::string, std::string_view>> {};
template <typename T>
struct has_empty_member_function : impl::allows<impl::emptiness, T> {};
template <typename T>
struct is_iterable : impl::allows<impl::iteration, T> {};
template <typename T>
struct can_stringify : impl::allows<impl::streaming, T> {};
template <typename T>
using supports_ostream = can_stringify<T>;

// These four are called with a dummy argument: has_traits<T>(0).
template <typename T>
constexpr bool has_traits(long) {
  return impl::allows<impl::traits_of, T>::value;
}
template <typename T>
constexpr bool has_value_type(long) {
  return impl::allows<impl::value_of, T>::value;
}
template <typename T>
constexpr bool has_key_type(long) {
  return impl::allows<impl::key_of, T>::value;
}
template <typename T>
constexpr bool has_mapped_type(long) {
  return impl::allows<impl::mapped_of, T>::value;
}

// False for whatever is neither a string nor a container.
template <typename T>
bool is_empty([[maybe_unused]] T&& value) {
  if constexpr (is_string_type<T>::value) {
    return impl::text_of(value).empty();
  } else if constexpr (has_empty_member_function<T&>::value) {
    return value.empty();
  } else {
    return false;
  }
}

// Adds to the end of a sequence, or into a set or map.
template <typename Container, typename... Args>
decltype(auto) emplace(Container& container, Args&&... args) {
  if constexpr (impl::allows<impl::appending, Container, Args...>::value) {
    return container.emplace_back(std::forward<Args>(args)...);
  } else {
    return container.emplace(std::forward<Args>(args)...);
  }
}

// Says whether the container is one that can reserve.
template <typename Container, typename Size>
bool reserve([[maybe_unused]] Container& container, [[maybe_unused]] Size size) {
  constexpr bool able = impl::allows<impl::reserving, Container, Size>::value;
  if constexpr (able) container.reserve(size);
  return able;
}

}  // namespace rocprofiler::sdk::mpl
