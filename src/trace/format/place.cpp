#include "trace/format/place.h"

#include <fmt/core.h>

namespace furrow::trace {

std::string Place::source() const {
  if (line != 0) return fmt::format("{}:{}", file, line);
  return module.empty() ? "" : fmt::format("{}+{:#x}", module, offset);
}

std::string Place::text() const {
  const std::string where = source();
  return function.empty() || where.empty() ? function + where
                                           : fmt::format("{} ({})", function, where);
}

}  // namespace furrow::trace
