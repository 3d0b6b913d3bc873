#include <fmt/format.h>

#include <ranges>
#include <set>

#include "analysis/arithmetic.h"
#include "base/text.h"
#include "base/units.h"
#include "common/model/pattern.h"
#include "output/render/function_tables.h"
#include "output/text_table.h"

namespace furrow::output {
namespace {

using analysis::FunctionGroup;
using analysis::FunctionTable;
using analysis::Grouping;
using trace::ThreadState;

void write_method(const analysis::FunctionSummary& summary, Output& output) {
  const auto ways = list_of<std::string_view>(summary.ways, [](auto way) { return name_of(way); });
  std::string& out = output.buffer();
  out += fmt::format("Sampled by {}", fmt::join(ways, " and "));
  if (summary.period_ns != 0) out += fmt::format(" at {:.0f} Hz", summary.rate_hz());
  if (summary.samples.with_stack != 0)
    out += fmt::format("; {} of the stacks are whole", readable_share(summary.whole_share()));
  out += ".\n";
}

void write_states(const FunctionGroup& group, Output& output) {
  const analysis::StateTimes& times = group.times;
  std::string& out = output.buffer();
  out += "On the CPU " + readable_duration(times.cpu_ns());
  if (const uint64_t ns = times[ThreadState::kSpinning]; ns != 0)
    out += fmt::format(" ({} spinning)", readable_duration(ns));
  if (const uint64_t ns = times[ThreadState::kReady]; ns != 0)
    out += ", waiting for one " + readable_duration(ns);
  if (const uint64_t ns = times.blocked_ns(); ns != 0) out += ", blocked " + readable_duration(ns);
  out += ".\n";
}

void write_threads(const SummaryReport& report, Output& output) {
  using enum TextColumn::Kind;
  auto threads = list_of<const analysis::SampledThread*>(report.functions.threads,
                                                         [](const auto& each) { return &each; });
  std::ranges::stable_sort(threads, std::greater(),
                           [](const auto* each) { return each->times.cpu_ns(); });
  const auto spinning_ns = [](const auto* each) { return each->times[ThreadState::kSpinning]; };
  output.buffer() += '\n';
  TextTable table(output, {{"CPU"},
                           {"spinning", kNumber, 4, std::ranges::any_of(threads, spinning_ns)},
                           {"ready", kNumber, 2},
                           {"blocked"},
                           {"on", kWord, 1},
                           {"rank", kNumber, 0, report.trace.ranks != 0},
                           {"pid", kNumber, 3},
                           {"tid"},
                           {"thread", kName}});
  for (const analysis::SampledThread* each : threads | std::views::take(report.top())) {
    const trace::Process& process = *each->thread->process;
    table.add({duration_cell(each->times.cpu_ns()), duration_cell(spinning_ns(each)),
               duration_cell(each->times[ThreadState::kReady]),
               duration_cell(each->times.blocked_ns()), main_causes(each->times),
               process.rank.is_known() ? std::to_string(process.rank.number) : "",
               std::to_string(process.pid), std::to_string(each->thread->tid),
               printable(each->thread->name) + (each->is_idle ? " [idle]" : "")});
  }
  table.finish();
  if (const size_t top = report.ranges.options.top; threads.size() > top)
    output.buffer() += fmt::format("  ... and {} more\n", readable_count(threads.size() - top));
}

// Leaves out those that only stood by, such as a launcher's.
std::vector<const FunctionGroup*> working_groups(const analysis::FunctionSummary& summary) {
  const uint64_t cpu_ns =
      sum_of(summary.groups, [](const FunctionGroup& group) { return group.times.cpu_ns(); });
  std::vector<const FunctionGroup*> groups;
  for (const FunctionGroup& group : summary.groups) {
    const bool stood_by = group.idle_threads != 0 && group.times.blocked_ns() == 0 &&
                          group.times.cpu_ns() <= cpu_ns / 50;
    if (!stood_by) groups.push_back(&group);
  }
  return groups;
}

void write_title(const SummaryReport& report, const FunctionGroup& group, Output& output) {
  output.buffer() += '\n';
  if (group.thread != nullptr)
    output.buffer() += owner_title(*group.thread, report.functions.options.by) + '\n';
  write_states(group, output);
}

std::vector<const FunctionTable::Row*> rows_with_calls(const SummaryReport& report,
                                                       const FunctionTable& table) {
  const std::vector<std::string>& patterns = report.view.callers_of;
  std::vector<const FunctionTable::Row*> rows = report.rows_of(table);
  std::erase_if(rows, [&](const FunctionTable::Row* row) {
    if (patterns.empty()) return report.view.order.weight(*row) == 0;
    return std::ranges::none_of(patterns, [&](const std::string& each) {
      return pattern::matches(each, row->function.name);
    });
  });
  return rows;
}

void write_group(const SummaryReport& report, const FunctionGroup& group, Output& output) {
  const analysis::SummaryOptions& options = report.ranges.options;
  const bool has_top = options.top != analysis::SummaryOptions().top;
  const auto most = [&](size_t usual) { return has_top ? options.top : usual; };
  const double least_share = has_top ? 0 : 0.005;
  FunctionTables tables(report, group, output);
  if (!report.view.callers_of.empty()) {
    for (const auto* row : rows_with_calls(report, group.table) | std::views::take(report.top()))
      tables.write_calls(*row, options.top);
    return;
  }
  if (options.tree) return tables.write_tree(options.top, least_share);

  const bool is_one_of_many = group.thread != nullptr;
  tables.write_rows(most(is_one_of_many ? 10 : 25), 0);
  tables.write_python(most(10), least_share);
  tables.write_waits(most(10), least_share / 5);
  if (is_one_of_many) return;
  tables.write_lines(most(10), least_share);
  for (const auto* row : rows_with_calls(report, group.table) | std::views::take(3))
    tables.write_calls(*row, std::min<size_t>(options.top, 5));
}

}  // namespace

std::string samples_phrase(const SummaryReport& report) {
  std::set<std::pair<size_t, uint32_t>> threads;  // one that calls exec is listed twice
  for (const analysis::SampledThread& each : report.functions.threads)
    threads.emplace(each.thread->process->stream, each.thread->tid);
  std::string phrase = fmt::format("{} from {}", counted(report.functions.samples.all, "sample"),
                                   counted(threads.size(), "thread"));
  if (const std::vector<std::string>& inside = report.functions.options.inside; !inside.empty())
    phrase += printable(to_utf8(fmt::format(" inside '{}'", fmt::join(inside, "' or '"))));
  return phrase;
}

void write_functions_text(const SummaryReport& report, Output& output) {
  const analysis::FunctionSummary& summary = report.functions;
  if (summary.groups.empty()) return;
  write_method(summary, output);
  if (summary.options.by == Grouping::kThread) write_threads(report, output);
  for (const FunctionGroup* group : working_groups(summary)) {
    write_title(report, *group, output);
    write_group(report, *group, output);
  }
  if (const uint64_t idle = sum_of(summary.groups, &FunctionGroup::idle_threads); idle != 0) {
    output.buffer() +=
        fmt::format("\nThe waits of {} are left out; --thread ID shows any thread's.\n",
                    counted(idle, "idle thread"));
  }
}

void write_functions_briefly(const SummaryReport& report, Output& output) {
  const analysis::FunctionSummary& summary = report.functions;
  if (summary.groups.empty()) return;
  if (summary.options.by == Grouping::kThread) return write_threads(report, output);
  if (summary.whole_share() < analysis::kEnoughWholeStacks) {
    output.buffer() +=
        fmt::format("\nOnly {} of the stacks are whole, so callers' totals are too low.\n",
                    readable_share(summary.whole_share()));
  }
  const bool is_alone = report.trace.events == 0;
  const size_t most = std::min<size_t>(report.ranges.options.top, is_alone ? 10 : 5);
  for (const FunctionGroup* group : working_groups(summary)) {
    write_title(report, *group, output);
    FunctionTables tables(report, *group, output);
    tables.write_rows(most, 0.01);
    tables.write_python(std::min<size_t>(most, 5), 0.01);
    tables.write_waits((most + 1) / 2, 0.01);
  }
}

}  // namespace furrow::output
