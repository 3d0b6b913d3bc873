#include <fmt/core.h>

#include <set>
#include <span>

#include "base/lists.h"
#include "base/text.h"
#include "base/units.h"
#include "output/render/notices.h"
#include "output/render/summary_report.h"
#include "output/summary_fields.h"
#include "output/terminal_text.h"
#include "output/text_table.h"
#include "trace/read/emptiness.h"

namespace furrow::output {
namespace {

using analysis::Group;
using analysis::Grouping;
using analysis::Row;
using analysis::Summary;
using Kind = TextColumn::Kind;

constexpr size_t kMostLetters = 200;

std::string launched_in(const Group& group) {
  return group.range.empty() ? "(no range)" : printable(group.range);
}

std::string recorded_ranks(const trace::Trace& trace) {
  std::set<uint32_t> ranks;
  for (const auto* processes : {&trace.processes, &trace.sampled_processes}) {
    for (const trace::Process& process : *processes) {
      if (process.rank.is_known()) ranks.insert(process.rank.number);
    }
  }
  return (ranks.size() < trace.ranks ? readable_count(ranks.size()) + " of " : "") +
         counted(trace.ranks, "rank");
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
      notes.push_back(printable(tag.key + ' ' + all_values(tag)));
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
  return notes.empty() ? "" : fmt::format("[{}]", fmt::join(notes, "; "));
}

class TextWriter {
 public:
  TextWriter(const SummaryReport& report, Output& output)
      : report_(report), summary_(report.ranges), output_(output) {}

  void write(const trace::Trace& trace) {
    write_heading(trace);
    if (report_.view.is_wanted) return write_functions_text(report_, output_);
    write_unfinished();
    std::span groups(summary_.groups);
    const bool is_by_range = summary_.options.by == Grouping::kRange;
    if (is_by_range) {
      groups = groups.first(std::min(groups.size(), summary_.options.top));
      write_device_time(groups);
    }
    for (const Group& group : groups) {
      if (group.thread != nullptr) line("\n{}", owner_title(*group.thread, summary_.options.by));
      if (is_by_range) line("\n{}", fitted_line(columns_, "Launched in ", launched_in(group)));
      write_ranges(group);
      if (trace.ranks > 1) write_over_ranks(group.ranges.rows);
      write_instants(group.marks, "mark");
      write_instants(group.counters, "counter");
    }
    if (is_telling_of_samples()) write_functions_briefly(report_, output_);
    write_misuse(trace);
  }

 private:
  template <typename... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    output_.buffer() += fmt::format(format, std::forward<Values>(values)...) + '\n';
    output_.drain();
  }

  static std::string domain_of(const analysis::Name& name) {
    return printable(name.operation->domain);
  }

  [[nodiscard]] std::string shown(const analysis::Name& name, size_t depth = 0) const {
    std::string text = indent_for(depth, columns_);
    if (!name.scope.empty()) text += printable(name.scope) + ": ";
    return text + (name.text.empty() ? "(empty name)" : printable(name.text));
  }

  void write_rest(uint64_t all, size_t written) {
    if (all > written) line("  ... and {} more", readable_count(all - written));
  }

  // Not where the user has asked for certain ranges, or for the work of devices.
  [[nodiscard]] bool is_telling_of_samples() const {
    const trace::Trace& trace = report_.trace;
    const bool is_of_ranges = trace.filter.chooses_names() && trace.events != 0;
    return trace::has_profile(trace) && !is_of_ranges && summary_.options.by != Grouping::kRange;
  }

  [[nodiscard]] std::string events_phrase(const trace::Trace& trace) const {
    std::string counts = counted(summary_.range_count, "range");
    const uint64_t values = summary_.counter_value_count;
    if (summary_.mark_count != 0) {
      counts += (values == 0 ? " and " : ", ") + counted(summary_.mark_count, "mark");
    }
    if (values != 0) counts += " and " + counted(values, "counter value");
    return counts + " from " + threads_and_devices(trace);
  }

  void write_heading(const trace::Trace& trace) {
    const std::string command =
        printable(shortened(shell_command(trace.run.command), kMostLetters));
    // After whatever the caller has begun the line with.
    const std::string& before = output_.buffer();
    const size_t used = before.size() - (before.rfind('\n') + 1);
    line("{}", fitted_line(columns_ - (columns_ > used ? used : 0), command, ""));
    const bool is_of_samples =
        report_.view.is_wanted || (trace.events == 0 && is_telling_of_samples());
    std::string counts = is_of_samples ? samples_phrase(report_) : events_phrase(trace);
    if (!trace.filter.text.empty()) {
      counts += ", with " + printable(trace.filter.text);
    } else if (trace.ranks > 1) {
      counts += " on " + recorded_ranks(trace);
    } else if (trace.processes.size() > 1 && !is_of_samples) {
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
        line("  {}", owner_title(*thread, Grouping::kThread));
      }
      const std::string before =
          fmt::format("    open for {:>7}  {:<7} ", readable_duration(range.duration_ns),
                      domain_of(*range.name));
      line("{}", fitted_line(columns_, before, shown(*range.name)));
    }
    write_rest(summary_.unfinished_count, listed.size());
  }

  void write_ranges(const Group& group) {
    const std::vector<const Row*>& rows = group.ranges.rows;
    if (rows.empty()) return;
    const bool has_sums =
        std::ranges::any_of(rows, [](const Row* row) { return row->threads > 1; });
    line("");
    if (has_sums && !std::exchange(has_told_of_sums_, true))
      line("Times are summed over threads; run % is the share of one, on average.");
    TextTable table(output_, {{"self %", Kind::kNumber, 3},
                              {"self"},
                              {"total"},
                              {"run %"},
                              {"threads", Kind::kNumber, 0, has_sums},
                              {"count", Kind::kNumber, 1},
                              {"mean", Kind::kNumber, 4},
                              {"p50", Kind::kNumber, 7},
                              {"p99", Kind::kNumber, 6},
                              {"max", Kind::kNumber, 5},
                              {"domain", Kind::kWord, 2},
                              {"name", Kind::kName}});
    for (const Row* row : rows) {
      const analysis::Durations& durations = row->durations;
      table.add(
          {percent_of(row->self_ns, group.self_ns), readable_duration(row->self_ns),
           readable_duration(row->total_ns()), fmt::format("{:.1f}", 100 * summary_.share_of(*row)),
           readable_count(row->threads), readable_count(durations.count()),
           readable_duration(durations.mean()), readable_duration(durations.percentile(50)),
           readable_duration(durations.percentile(99)), readable_duration(durations.max()),
           domain_of(*row->name), shown(*row->name, row->depth)},
          notes_on(*row));
    }
    table.finish();
    write_rest(group.ranges.all_rows, rows.size());
  }

  void write_over_ranks(const std::vector<const Row*>& rows) {
    if (std::ranges::none_of(rows, [](const Row* row) { return bool(row->over_ranks); })) return;
    line("\nTotal time on one rank:");
    TextTable table(output_, {{"min"},
                              {"rank", Kind::kNumber, 1},
                              {"mean"},
                              {"max"},
                              {"rank"},
                              {"max/mean", Kind::kNumber, 2},
                              {"ranks", Kind::kNumber, 3},
                              {"domain", Kind::kWord, 4},
                              {"name", Kind::kName}});
    for (const Row* row : rows) {
      if (!row->over_ranks) continue;
      const analysis::Spread& total = row->over_ranks->total;
      const uint64_t mean_ns = row->over_ranks->mean_ns(total);
      const double ratio =
          mean_ns == 0 ? 1 : static_cast<double>(total.max_ns) / static_cast<double>(mean_ns);
      table.add({readable_duration(total.min_ns), std::to_string(total.min_rank),
                 readable_duration(mean_ns), readable_duration(total.max_ns),
                 std::to_string(total.max_rank), fmt::format("{:.2f}", ratio),
                 readable_count(row->over_ranks->ranks), domain_of(*row->name),
                 shown(*row->name, row->depth)});
    }
    table.finish();
  }

  void write_device_time(std::span<const Group> groups) {
    if (groups.empty()) return;
    const uint64_t all_ns = sum_of(summary_.groups, &Group::self_ns);
    line("");
    TextTable table(output_, {{"%"}, {"device time"}, {"count"}, {"launched in", Kind::kName}});
    for (const Group& group : groups) {
      table.add({percent_of(group.self_ns, all_ns), readable_duration(group.self_ns),
                 readable_count(group.ranges.events), launched_in(group)});
    }
    table.finish();
    write_rest(summary_.groups.size(), groups.size());
  }

  void write_instants(const analysis::Table& instants, const char* title) {
    if (instants.rows.empty()) return;
    line("");
    TextTable table(output_, {{" count"}, {"domain", Kind::kWord}, {title, Kind::kName}});
    for (const Row* row : instants.rows) {
      table.add({readable_count(row->durations.count()), domain_of(*row->name), shown(*row->name)},
                notes_on(*row));
    }
    table.finish();
    write_rest(instants.all_rows, instants.rows.size());
  }

  void write_misuse(const trace::Trace& trace) {
    std::vector<trace::NoticeEntry> notices = notices_on(trace, Subject::kDurations);
    std::erase_if(notices, [](const auto& notice) { return notice.severity != Severity::kMisuse; });
    if (notices.empty()) return;
    line("\n{:>6}  misuse", "count");
    for (const trace::NoticeEntry& notice : notices)
      line("{:>6}  {}", readable_count(notice.count), printable(notice.message));
  }

  const SummaryReport& report_;
  const Summary& summary_;
  Output& output_;
  size_t columns_ = output_.terminal_columns();
  bool has_told_of_sums_ = false;
};

}  // namespace

void write_summary_text(const SummaryReport& report, Output& output) {
  TextWriter(report, output).write(report.trace);
}

}  // namespace furrow::output
