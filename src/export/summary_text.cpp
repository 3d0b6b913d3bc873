#include <fmt/core.h>

#include <set>
#include <span>

#include "base/text.h"
#include "base/units.h"
#include "export/formats.h"
#include "export/phrases.h"
#include "export/summary_fields.h"

namespace furrow::exporting {
namespace {

using analysis::Group;
using analysis::Grouping;
using analysis::Row;
using analysis::Summary;

constexpr size_t kMostLetters = 200;

std::string title_of(const trace::Thread& thread, Grouping by) {
  const trace::Process& process = *thread.process;
  const Rank rank = process.rank;
  if (by == Grouping::kRank)
    return rank.is_known() ? fmt::format("Rank {}", rank.number) : "No rank";
  const std::string of_rank = rank.is_known() ? fmt::format(", rank {}", rank.number) : "";
  if (by == Grouping::kProcess) {
    return fmt::format("Process {} ({}){}", process.pid, printable(process.name()), of_rank);
  }
  return fmt::format("{} {} ({}) of process {}{}", thread.is_device() ? "Track" : "Thread",
                     thread.tid, printable(thread.name), process.pid, of_rank);
}

std::string launched_in(const Group& group) {
  return group.range.empty() ? "(no range)" : printable(shortened(group.range, kMostLetters));
}

std::string recorded_ranks(const trace::Trace& trace) {
  std::set<uint32_t> ranks;
  for (const trace::Process& process : trace.processes) {
    if (process.rank.is_known()) ranks.insert(process.rank.number);
  }
  return (ranks.size() < trace.ranks ? readable_count(ranks.size()) + " of " : "") +
         counted(trace.ranks, "rank");
}

std::string percent_of(uint64_t part, uint64_t whole) {
  return fmt::format("{:.1f}",
                     100.0 * static_cast<double>(part) / static_cast<double>(std::max(whole, 1UL)));
}

std::string threads_and_devices(const trace::Trace& trace) {
  uint64_t threads = 0;
  std::set<std::pair<size_t, int32_t>> devices;
  for (const trace::Thread& thread : trace.threads) {
    if (!trace.filter.keeps(thread)) continue;
    if (thread.is_device()) devices.emplace(thread.process->index, thread.track.device);
    threads += thread.is_device() ? 0U : 1U;
  }
  return counted(threads, "thread") +
         (devices.empty() ? "" : " and " + counted(devices.size(), "device"));
}

std::string short_number(long double number) {
  const bool is_whole = number == std::trunc(number) && std::abs(number) < 1e12L;
  return is_whole ? exact_number(number) : fmt::format("{:.6g}", number);
}

// What follows a row's name.
std::string notes_on(const Row& row) {
  std::vector<std::string> notes;
  if (row.details) {
    for (const analysis::Details::Tag& tag : row.details->tags()) {
      if (tag.key == kSymbolTag) continue;
      notes.push_back(printable(shortened(tag.key + ' ' + all_values(tag), kMostLetters / 2)));
    }
    const analysis::Details::Values& values = row.details->values();
    if (values.count != 0 && !row.name->operation->args.empty() &&
        row.name->operation->args[0].name == kBytesArg) {
      notes.push_back(readable_bytes(static_cast<uint64_t>(std::min(values.sum, 1e19L))) +
                      " in all");
    } else if (values.count != 0 && values.min == values.max) {
      notes.push_back("value " + short_number(values.min));
    } else if (values.count != 0) {
      notes.push_back(fmt::format("values {} to {}, mean {}, last {}", short_number(values.min),
                                  short_number(values.max), short_number(values.mean()),
                                  short_number(values.last)));
    }
  }
  if (row.unfinished != 0) notes.push_back(readable_count(row.unfinished) + " unfinished");
  return notes.empty() ? "" : fmt::format("  [{}]", fmt::join(notes, "; "));
}

class TextWriter {
 public:
  TextWriter(const Summary& summary, Output& output) : summary_(summary), output_(output) {}

  void write(const trace::Trace& trace) {
    write_heading(trace);
    write_unfinished();
    std::span groups(summary_.groups);
    const bool is_by_range = summary_.options.by == Grouping::kRange;
    if (is_by_range) {
      groups = groups.first(std::min(groups.size(), summary_.options.top));
      write_device_time(groups);
    }
    for (const Group& group : groups) {
      if (group.thread != nullptr) line("\n{}", title_of(*group.thread, summary_.options.by));
      if (is_by_range) line("\nLaunched in {}", launched_in(group));
      write_ranges(group);
      if (trace.ranks > 1) write_over_ranks(group.ranges.rows, trace.ranks);
      write_instants(group.marks, "mark");
      write_instants(group.counters, "counter");
    }
    write_misuse(trace);
  }

 private:
  template <typename... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    output_.buffer() += fmt::format(format, std::forward<Values>(values)...) + '\n';
    output_.drain();
  }

  static std::string shown(const analysis::Name& name, size_t indent = 0) {
    constexpr size_t kDeepestIndent = 24;
    std::string text = fmt::format("{:<7} ", printable(name.operation->domain));
    text.append(2 * std::min(indent, kDeepestIndent), ' ');
    if (indent > kDeepestIndent) text += fmt::format("[{}] ", indent);
    if (!name.scope.empty()) text += printable(shortened(name.scope, kMostLetters)) + ": ";
    return text +
           (name.text.empty() ? "(empty name)" : printable(shortened(name.text, kMostLetters)));
  }

  void write_rest(uint64_t all, size_t written) {
    if (all > written) line("  ... and {} more", readable_count(all - written));
  }

  void write_heading(const trace::Trace& trace) {
    line("{}", printable(shortened(shell_command(trace.run.command), kMostLetters)));
    std::string counts = counted(summary_.range_count, "range");
    const uint64_t values = summary_.counter_value_count;
    if (summary_.mark_count != 0) {
      counts += (values == 0 ? " and " : ", ") + counted(summary_.mark_count, "mark");
    }
    if (values != 0) counts += " and " + counted(values, "counter value");
    counts += " from " + threads_and_devices(trace);
    if (!trace.filter.text.empty()) {
      counts += ", with " + printable(trace.filter.text);
    } else if (trace.ranks > 1) {
      counts += " on " + recorded_ranks(trace);
    } else if (trace.processes.size() > 1) {
      counts += " in " + counted(trace.processes.size(), "process");
    }
    if (const uint64_t dropped = trace.total(Severity::kDropped); dropped != 0) {
      counts += fmt::format("; {} dropped", readable_count(dropped));
    }
    line("{} after {}. {}{}.", ending_of(trace.run.outcome),
         readable_duration(trace.run.duration_ns), counts,
         trace.is_complete() ? "" : "; the trace is incomplete");
  }

  void write_unfinished() {
    if (summary_.unfinished_count == 0) return;
    line("\n{} unfinished, innermost first:", readable_count(summary_.unfinished_count));
    const trace::Thread* thread = nullptr;
    const auto listed = std::span(summary_.unfinished)
                            .first(std::min(summary_.unfinished.size(), summary_.options.top));
    for (const analysis::UnfinishedRange& range : listed) {
      if (std::exchange(thread, range.thread) != range.thread) {
        line("  {}", title_of(*thread, Grouping::kThread));
      }
      line("    open for {:>7}  {}", readable_duration(range.duration_ns), shown(*range.name));
    }
    write_rest(summary_.unfinished_count, listed.size());
  }

  void write_ranges(const Group& group) {
    const std::vector<const Row*>& rows = group.ranges.rows;
    if (rows.empty()) return;
    size_t count_width = 5;
    for (const Row* row : rows) {
      count_width = std::max(count_width, readable_count(row->durations.count()).size());
    }
    constexpr std::string_view kRow =
        "{:>6}  {:>7}  {:>7}  {:>{}}  {:>7}  {:>7}  {:>7}  {:>7}  {}{}";
    line("");
    line(kRow, "self %", "self", "total", "count", count_width, "mean", "p50", "p99", "max",
         "domain  name", "");
    for (const Row* row : rows) {
      const analysis::Durations& durations = row->durations;
      line(kRow, percent_of(row->self_ns, group.self_ns), readable_duration(row->self_ns),
           readable_duration(durations.total()), readable_count(durations.count()), count_width,
           readable_duration(durations.mean()), readable_duration(durations.percentile(50)),
           readable_duration(durations.percentile(99)), readable_duration(durations.max()),
           shown(*row->name, row->depth), notes_on(*row));
    }
    write_rest(group.ranges.all_rows, rows.size());
  }

  void write_over_ranks(const std::vector<const Row*>& rows, uint32_t ranks) {
    if (std::ranges::none_of(rows, [](const Row* row) { return bool(row->over_ranks); })) return;
    const size_t width = std::max<size_t>(readable_count(ranks).size(), 5);
    constexpr std::string_view kRow = "{:>7} {:>{}}  {:>7}  {:>7} {:>{}}  {:>8}  {:>{}}  {}";
    line("\nTotal time on one rank:");
    line(kRow, "min", "rank", width, "mean", "max", "rank", width, "max/mean", "ranks", width,
         "domain  name");
    for (const Row* row : rows) {
      if (!row->over_ranks) continue;
      const analysis::Spread& total = row->over_ranks->total;
      const uint64_t mean_ns = row->over_ranks->mean_ns(total);
      const double ratio =
          mean_ns == 0 ? 1 : static_cast<double>(total.max_ns) / static_cast<double>(mean_ns);
      line(kRow, readable_duration(total.min_ns), total.min_rank, width, readable_duration(mean_ns),
           readable_duration(total.max_ns), total.max_rank, width, fmt::format("{:.2f}", ratio),
           readable_count(row->over_ranks->ranks), width, shown(*row->name, row->depth));
    }
  }

  void write_device_time(std::span<const Group> groups) {
    if (groups.empty()) return;
    uint64_t all_ns = 0;
    for (const Group& group : summary_.groups) all_ns += group.self_ns;
    const size_t width = std::max<size_t>(readable_count(summary_.range_count).size(), 5);
    constexpr std::string_view kRow = "{:>6}  {:>11}  {:>{}}  {}";
    line("");
    line(kRow, "%", "device time", "count", width, "launched in");
    for (const Group& group : groups) {
      line(kRow, percent_of(group.self_ns, all_ns), readable_duration(group.self_ns),
           readable_count(group.ranges.events), width, launched_in(group));
    }
    write_rest(summary_.groups.size(), groups.size());
  }

  void write_instants(const analysis::Table& table, std::string_view title) {
    const std::vector<const Row*>& rows = table.rows;
    if (rows.empty()) return;
    const size_t width = std::max<size_t>(readable_count(rows[0]->durations.count()).size(), 6);
    line("\n{:>{}}  domain  {}", "count", width, title);
    for (const Row* row : rows) {
      line("{:>{}}  {}{}", readable_count(row->durations.count()), width, shown(*row->name),
           notes_on(*row));
    }
    write_rest(table.all_rows, rows.size());
  }

  void write_misuse(const trace::Trace& trace) {
    if (trace.total(Severity::kMisuse) == 0) return;
    line("\n{:>6}  misuse", "count");
    for (const trace::NoticeEntry& notice : trace.notices) {
      if (notice.severity != Severity::kMisuse) continue;
      line("{:>6}  {}", readable_count(notice.count), printable(notice.message));
    }
  }

  const Summary& summary_;
  Output& output_;
};

}  // namespace

void write_summary_text(const trace::Trace& trace, const Summary& summary, Output& output) {
  TextWriter(summary, output).write(trace);
}

}  // namespace furrow::exporting
