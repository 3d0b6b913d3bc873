#include "base/units.h"

#include <fmt/core.h>

#include <initializer_list>

namespace furrow {
namespace {

// Three digits, in the first unit where that is enough.
std::string scaled(uint64_t amount, double step, std::initializer_list<std::string_view> units) {
  auto value = static_cast<double>(amount);
  const auto* unit = units.begin();
  for (; value >= 999.5 && unit + 1 != units.end(); ++unit) value /= step;
  int decimals = 0;
  if (unit != units.begin() && value < 99.95) decimals = value < 9.995 ? 2 : 1;
  return fmt::format("{:.{}f} {}", value, decimals, *unit);
}

}  // namespace

std::string readable_duration(uint64_t ns) { return scaled(ns, 1000, {"ns", "us", "ms", "s"}); }

std::string readable_bytes(uint64_t bytes) {
  return scaled(bytes, 1024, {"B", "KiB", "MiB", "GiB", "TiB"});
}

std::string readable_count(uint64_t count) {
  std::string digits = std::to_string(count);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string readable_share(double fraction) {
  if (fraction > 0 && fraction < 0.0005) return "under 0.1%";
  return fmt::format("{:.1f}%", 100 * fraction);
}

std::string counted(uint64_t count, std::string_view singular) {
  const std::string_view ending = singular.ends_with('s') ? "es" : "s";
  return fmt::format("{} {}{}", readable_count(count), singular, count == 1 ? "" : ending);
}

}  // namespace furrow
