#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "base/nearest.h"

namespace furrow::cli {

// Each adds its options to `app`, and returns what runs it and gives its exit status.
using Action = std::function<int()>;

Action define_record(CLI::App& app);
Action define_status(CLI::App& app);
Action define_pause(CLI::App& app);
Action define_resume(CLI::App& app);
Action define_recover(CLI::App& app);
Action define_summary(CLI::App& app);
Action define_diagnose(CLI::App& app);
Action define_diff(CLI::App& app);
Action define_report(CLI::App& app);
Action define_view(CLI::App& app);
Action define_export(CLI::App& app);
Action define_query(CLI::App& app);
Action define_doctor(CLI::App& app);
Action define_config(CLI::App& app);
Action define_completion(CLI::App& app);
Action define_manual(CLI::App& app);

// For tables whose rows have a `name`.
template <typename Table>
CLI::Validator one_of(const Table& table) {
  std::vector<std::string> names;
  names.reserve(table.size());
  for (const auto& row : table) names.emplace_back(row.name);
  const CLI::Validator member = CLI::IsMember(names, CLI::ignore_case);
  const auto check = [member, names](std::string& word) {
    const std::string fault = member(word);
    const std::string best = fault.empty() ? "" : nearest(word, names);
    return best.empty() ? fault : fault + " (did you mean " + best + "?)";
  };
  return {check, member.get_description()};
}

template <typename Table>
const auto& row_named(const Table& table, std::string_view name) {
  return *std::ranges::find(table, name, &Table::value_type::name);
}

}  // namespace furrow::cli
