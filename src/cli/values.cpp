#include "cli/values.h"

#include <fmt/core.h>

#include <cmath>

#include "base/text.h"
#include "common/model/pattern.h"

namespace furrow::cli {

uint64_t nanoseconds_in(const char* flag, const std::string& given) {
  constexpr auto kUnits = std::to_array<std::pair<std::string_view, double>>({{"", 1e9},
                                                                              {"ns", 1},
                                                                              {"us", 1e3},
                                                                              {"\u00b5s", 1e3},
                                                                              {"ms", 1e6},
                                                                              {"s", 1e9},
                                                                              {"m", 60e9},
                                                                              {"min", 60e9},
                                                                              {"h", 3600e9}});
  constexpr double kLongest = 1e18;
  std::string_view rest = given;
  double number = 0;
  if (take_number(rest, number) && number >= 0) {
    if (rest.starts_with(' ')) rest.remove_prefix(1);
    for (const auto& [unit, ns] : kUnits) {
      if (rest == unit && number * ns <= kLongest)
        return static_cast<uint64_t>(std::llround(number * ns));
    }
  }
  throw CLI::ValidationError(flag,
                             fmt::format("'{}' is not a time such as 500ms, 2.5s or 10min", given));
}

std::optional<uint64_t> bytes_in(std::string_view given) {
  double amount = 0;
  if (!take_number(given, amount)) return std::nullopt;
  std::string unit = lowered(given);
  std::erase(unit, ' ');
  if (const size_t power = std::string_view("kmgt").find(unit[0]);
      !unit.empty() && power != std::string::npos) {
    unit.erase(0, 1);
    amount *= std::pow(unit == "b" ? 1000 : 1024, power + 1);
    if (unit == "ib") unit.clear();
  }
  constexpr double kMost = 1e18;
  if ((!unit.empty() && unit != "b") || std::isnan(amount) || amount < 0 || amount > kMost)
    return std::nullopt;
  return static_cast<uint64_t>(amount);
}

trace::RankSet ranks_in(const char* flag, const std::string& given) {
  const auto ranks = trace::RankSet::parse(given);
  if (!ranks || ranks->empty())
    throw CLI::ValidationError(flag,
                               fmt::format("'{}' is not a list of ranks, as in 0,4-7", given));
  return *ranks;
}

double percent_in(const char* flag, const std::string& given) {
  std::string_view rest = given;
  double percent = 0;
  if (!take_number(rest, percent) || !(rest.empty() || rest == "%") || !std::isfinite(percent) ||
      std::signbit(percent)) {
    throw CLI::ValidationError(
        flag, fmt::format("'{}' is no percentage; write one such as 5 or 2.5%", given));
  }
  return percent;
}

CLI::Option* add_patterns_option(CLI::App& app, const std::string& flags,
                                 std::vector<std::string>& patterns, const char* help) {
  const CLI::callback_t take =
      [&patterns, flag = flags.substr(0, flags.find(','))](const CLI::results_t& texts) {
        for (const std::string& text : texts) {
          if (const char* fault = pattern::fault_in(text))
            throw CLI::ValidationError(flag, fmt::format("'{}' is not a pattern: {}", text, fault));
        }
        patterns = texts;
        return true;
      };
  // Not bound to the vector, or CLI11 would read [a,b] as a list.
  return app.add_option(flags, take, help)->take_all()->type_name("PATTERN");
}

}  // namespace furrow::cli
