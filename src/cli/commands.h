#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "base/lists.h"
#include "base/nearest.h"
#include "trace/cluster/rank_group.h"

namespace furrow::cli {

// Each adds its options to `app`, and returns what runs it and gives its exit status.
using Action = std::function<int()>;

Action define_record(CLI::App& app);
Action define_status(CLI::App& app);
Action define_pause(CLI::App& app);
Action define_resume(CLI::App& app);
Action define_recover(CLI::App& app);
Action define_import(CLI::App& app);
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

// The processes that run this command. Only `summary`, `diagnose` and `export` are ever run by
// several.
inline cluster::RankGroup& rank_group() {
  static cluster::RankGroup instance;
  return instance;
}

inline std::string with_suggestion(const std::string& fault, std::string_view word,
                                   const std::vector<std::string>& known) {
  const std::string best = nearest(word, known);
  return best.empty() ? fault : fault + " (did you mean " + best + "?)";
}

// For tables whose rows have a `name`.
template <typename Table>
CLI::Validator one_of(const Table& table) {
  const auto names = list_of<std::string>(table, &Table::value_type::name);
  const CLI::Validator member = CLI::IsMember(names, CLI::ignore_case);
  const auto check = [member, names](std::string& word) {
    const std::string fault = member(word);
    return fault.empty() ? fault : with_suggestion(fault, word, names);
  };
  return {check, member.get_description()};
}

template <typename Table>
void add_format_option(CLI::App& app, std::string& format, const Table& formats,
                       const char* help = "How to write it") {
  app.add_option("--format", format, help)->transform(one_of(formats))->capture_default_str();
}

inline void add_output_option(CLI::App& app, std::string& path) {
  app.add_option("-o,--output", path, "The file to write [default: standard output]");
}

inline CLI::Option* add_top_option(CLI::App& app, auto& top, int least, const char* help) {
  return app.add_option("--top", top, help)
      ->check(CLI::Range(least, 1'000'000'000).description(""))
      ->type_name("N");
}

template <typename Table>
const auto& row_named(const Table& table, std::string_view name) {
  return *std::ranges::find(table, name, &Table::value_type::name);
}

}  // namespace furrow::cli
