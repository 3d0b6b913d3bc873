#include "output/render/function_tables.h"

#include <fmt/format.h>

#include <ranges>

#include "analysis/arithmetic.h"
#include "base/text.h"
#include "base/units.h"
#include "output/function_fields.h"
#include "output/terminal_text.h"
#include "output/text_table.h"

namespace furrow::output {
namespace {

using analysis::FunctionTable;
using enum TextColumn::Kind;

std::string function_title(const analysis::Function& function) {
  return function.name.empty() ? "[unknown]" : printable(function.name);
}

std::string tags_of(const FunctionTable::Row& row) {
  const bool spins = row.self[trace::ThreadState::kSpinning] > row.self.cpu_ns() / 2;
  return fmt::format("{}{}", row.is_inlined ? " [inlined]" : "", spins ? " [spinning]" : "");
}

template <typename Item>
void keep_first(std::vector<Item>& items, size_t most) {
  items.resize(std::min(items.size(), most));
}

}  // namespace

std::string main_causes(const analysis::StateTimes& times) {
  std::vector<std::pair<uint64_t, std::string_view>> causes;
  for_each_cause(times, [&](std::string_view name, uint64_t ns) { causes.emplace_back(ns, name); });
  std::ranges::sort(causes, std::greater());
  if (causes[0].first == 0) return "";
  if (causes[1].first <= times.blocked_ns() / 10) return std::string(causes[0].second);
  return fmt::format("{}, {}", causes[0].second, causes[1].second);
}

std::string duration_cell(uint64_t ns) { return ns == 0 ? "" : readable_duration(ns); }

std::string FunctionTables::title(size_t row) const {
  return function_title(table_.rows[row].function);
}

std::string FunctionTables::cpu_percent(uint64_t ns) const {
  return ns == 0 ? "" : percent_of(ns, group_.times.cpu_ns());
}

bool FunctionTables::is_slight(uint64_t ns, double least_share) const {
  const uint64_t all_ns = group_.times.cpu_ns() + group_.times.blocked_ns();
  return ns == 0 || analysis::ratio(ns, all_ns) < least_share;
}

void FunctionTables::write_rest(size_t all, size_t written) {
  if (all > written && report_.view.is_wanted)
    output_.buffer() += fmt::format("  ... and {} more\n", readable_count(all - written));
}

void FunctionTables::write_rows(size_t most, double least_share) {
  std::vector<const FunctionTable::Row*> rows = report_.rows_of(table_);
  const bool is_brief = !report_.view.is_wanted;
  std::erase_if(rows, [&](const FunctionTable::Row* row) {
    if (!is_brief) return row->total.all_ns() == 0;
    return row->self.cpu_ns() == 0 || group_.share_of(row->self) < least_share;
  });
  const size_t all = rows.size();
  keep_first(rows, most);
  if (rows.empty()) return;
  const auto any_has = [&](auto time_of) {
    return !is_brief && std::ranges::any_of(rows, [&](auto* row) { return time_of(row->total); });
  };
  const auto spinning_ns = [](const auto& times) { return times[trace::ThreadState::kSpinning]; };
  const bool has_blocked = any_has(std::mem_fn(&analysis::StateTimes::blocked_ns));
  output_.buffer() += '\n';
  TextTable table(output_, {{"CPU %"},
                            {"self"},
                            {"total %", kNumber, 1},
                            {"total", kNumber, 6},
                            {"spinning", kNumber, 5, any_has(spinning_ns)},
                            {"blocked", kNumber, 2, has_blocked},
                            {"on", kWord, 3, has_blocked},
                            {"module", kName, 4},
                            {"function", kName}});
  for (const FunctionTable::Row* row : rows) {
    table.add({cpu_percent(row->self.cpu_ns()), duration_cell(row->self.cpu_ns()),
               cpu_percent(row->total.cpu_ns()), duration_cell(row->total.cpu_ns()),
               duration_cell(spinning_ns(row->total)), duration_cell(row->total.blocked_ns()),
               main_causes(row->total), printable(row->function.module),
               function_title(row->function) + tags_of(*row)});
  }
  table.finish();
  write_rest(all, rows.size());
}

void FunctionTables::write_python(size_t most, double least_share) {
  std::vector<const FunctionTable::Row*> rows = report_.rows_of(table_);
  std::erase_if(rows, [&](const FunctionTable::Row* row) {
    return row->python_self_ns == 0 ||
           analysis::ratio(row->python_self_ns, group_.times.cpu_ns()) < least_share;
  });
  std::ranges::stable_sort(rows, std::greater(), &FunctionTable::Row::python_self_ns);
  const size_t all = rows.size();
  keep_first(rows, most);
  if (rows.empty()) return;
  output_.buffer() += "\nPython functions, each with the native code that it called:\n";
  TextTable table(output_, {{"CPU %"},
                            {"self"},
                            {"total %", kNumber, 1},
                            {"total", kNumber, 3},
                            {"module", kName, 2},
                            {"function", kName}});
  for (const FunctionTable::Row* row : rows) {
    table.add({cpu_percent(row->python_self_ns), duration_cell(row->python_self_ns),
               cpu_percent(row->total.cpu_ns()), duration_cell(row->total.cpu_ns()),
               printable(row->function.module), function_title(row->function)});
  }
  table.finish();
  write_rest(all, rows.size());
}

void FunctionTables::write_waits(size_t most, double least_share) {
  auto waits = report_.kept_of(table_, table_.waits);
  std::erase_if(waits, [&](const auto* wait) { return is_slight(wait->ns, least_share); });
  const size_t all = waits.size();
  keep_first(waits, most);
  if (waits.empty()) return;
  const auto any_has = [&](std::string FunctionTable::Wait::* text) {
    return std::ranges::any_of(waits, [&](const auto* wait) { return !(wait->*text).empty(); });
  };
  output_.buffer() += '\n';
  TextTable table(output_, {{"waited"},
                            {"on", kWord},
                            {"in", kName, 1, any_has(&FunctionTable::Wait::call)},
                            {"line", kName, 2, any_has(&FunctionTable::Wait::source)},
                            {"function", kName}});
  for (const FunctionTable::Wait* wait : waits) {
    table.add({readable_duration(wait->ns), std::string(name_of(wait->state)),
               printable(wait->call), printable(wait->source), title(wait->row)});
  }
  table.finish();
  write_rest(all, waits.size());
}

void FunctionTables::write_lines(size_t most, double least_share) {
  auto lines = report_.kept_of(table_, table_.lines);
  std::erase_if(lines, [&](const FunctionTable::Line* line) {
    return analysis::ratio(line->cpu_ns, group_.times.cpu_ns()) < least_share;
  });
  const size_t all = lines.size();
  keep_first(lines, most);
  if (lines.empty()) return;
  output_.buffer() += '\n';
  TextTable table(output_, {{"CPU %"}, {"time"}, {"line", kName}, {"function", kName}});
  for (const FunctionTable::Line* line : lines) {
    table.add({cpu_percent(line->cpu_ns), readable_duration(line->cpu_ns), printable(line->source),
               title(line->row)});
  }
  table.finish();
  write_rest(all, lines.size());
}

void FunctionTables::write_tree(size_t most, double least_share) {
  // A callee has no more time than its caller, so whole branches go.
  std::vector<const FunctionTable::Branch*> branches;
  size_t all = 0;
  for (const FunctionTable::Branch& branch : table_.tree) {
    if (branch.total.all_ns() == 0) continue;
    ++all;
    if (group_.share_of(branch.total) >= least_share ||
        !is_slight(branch.total.blocked_ns(), least_share))
      branches.push_back(&branch);
  }
  keep_first(branches, most);
  if (branches.empty()) return;
  const bool has_blocked = group_.times.blocked_ns() != 0;
  output_.buffer() += '\n';
  TextTable table(output_, {{"total %"},
                            {"total", kNumber, 4},
                            {"self"},
                            {"blocked", kNumber, 1, has_blocked},
                            {"on", kWord, 2, has_blocked},
                            {"module", kName, 3},
                            {"function", kName}});
  for (const FunctionTable::Branch* branch : branches) {
    table.add({cpu_percent(branch->total.cpu_ns()), duration_cell(branch->total.cpu_ns()),
               duration_cell(branch->self.cpu_ns()), duration_cell(branch->total.blocked_ns()),
               main_causes(branch->total), printable(table_.rows[branch->row].function.module),
               indent_for(branch->depth, output_.terminal_columns(), 1) + title(branch->row)});
  }
  table.finish();
  write_rest(all, branches.size());
}

void FunctionTables::write_calls(const FunctionTable::Row& row, size_t most) {
  if (row.callers.empty() && row.callees.empty()) return;
  output_.buffer() += '\n' +
                      fitted_line(output_.terminal_columns(), "Callers and callees of ",
                                  function_title(row.function), ":") +
                      '\n';
  TextTable table(output_, {{"CPU %"},
                            {"time"},
                            {"blocked", kNumber, 1, row.total.blocked_ns() != 0},
                            {"", kWord},
                            {"module", kName, 2},
                            {"function", kName}});
  const auto add = [&](const analysis::StateTimes& times, const char* relation,
                       const analysis::Function& function) {
    if (times.cpu_ns() + times.blocked_ns() == 0) return;
    table.add({cpu_percent(times.cpu_ns()), duration_cell(times.cpu_ns()),
               duration_cell(times.blocked_ns()), relation, printable(function.module),
               function_title(function)});
  };
  const auto add_calls = [&](const std::vector<FunctionTable::Call>& calls, const char* relation) {
    for (const FunctionTable::Call& call : std::span(calls).first(std::min(calls.size(), most)))
      add(call.times, relation, table_.rows[call.other].function);
    if (calls.size() > most)
      table.add({"", "", "", relation, "", readable_count(calls.size() - most) + " more"});
  };
  add_calls(row.callers, "called by");
  add(row.self, "self", row.function);
  add_calls(row.callees, "calls");
  table.finish();
}

}  // namespace furrow::output
