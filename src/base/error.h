#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

namespace furrow {

// A failure whose message is fit for the user: it names the cause and, if there is one, the way
// out.
class Error : public std::runtime_error {
 public:
  template <typename... Values>
  explicit Error(fmt::format_string<Values...> format, Values&&... values)
      : std::runtime_error(fmt::format(format, std::forward<Values>(values)...)) {}
};

inline std::string reason(int error = errno) { return std::generic_category().message(error); }

}  // namespace furrow
