#include <fmt/core.h>

#include <set>
#include <span>

#include "base/lists.h"
#include "base/text.h"
#include "base/units.h"
#include "output/render/notices.h"
#include "output/render/summary_notes.h"
#include "output/render/summary_report.h"
#include "output/terminal_text.h"
#include "output/text_table.h"
#include "trace/read/emptiness.h"

namespace furrow::output {
namespace {

using analysis::Group;
using analysis::Grouping;
using analysis::Part;
using analysis::Row;
using analysis::Summary;
using Kind = TextColumn::Kind;

constexpr size_t kMostLetters = 200;

constexpr size_t kRowsOfPart = 10;

using Rows = std::span<const Row* const>;

std::string title_of(const Group& group, Grouping by) {
  return group.title.empty() ? fmt::format("(no {})", key_of(by)) : printable(group.title);
}

// Of the column of those titles, and before one in a line of its own.
std::pair<const char*, const char*> headings_of(Grouping by) {
  if (by == Grouping::kKind) return {"kind", "Kind: "};
  if (by == Grouping::kOperator) return {"operator", "Launched by "};
  return {"launched in", "Launched in "};
}

constexpr std::array kPartTitles = {"Kernels and copies", "Operators and annotations, on the host",
                                    "Ranges on the host", "Calls of runtimes",
                                    "Calls of functions"};
static_assert(kPartTitles.size() == static_cast<size_t>(Part::Of::kFunctionsAside));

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

class TextWriter {
 public:
  TextWriter(const SummaryReport& report, Output& output)
      : report_(report), summary_(report.ranges), output_(output) {}

  void write(const trace::Trace& trace) {
    write_heading(trace);
    if (report_.view.is_wanted) return write_functions_text(report_, output_);
    write_unfinished();
    for (const Summary& other : report_.device_time) {
      if (std::ranges::all_of(other.groups, [](const Group& each) { return each.title.empty(); }))
        continue;
      line("\nDevice time by {}:", key_of(other.options.by));
      write_device_time(other, rows_of_part());
    }
    const Grouping by = summary_.options.by;
    std::span groups(summary_.groups);
    if (is_of_device_work(by) && !groups.empty()) {
      line("");
      groups = write_device_time(summary_, summary_.options.top);
    }
    for (const Group& group : groups) {
      if (group.thread != nullptr) line("\n{}", owner_title(*group.thread, by));
      if (is_of_device_work(by))
        line("\n{}", fitted_line(columns_, headings_of(by).second, title_of(group, by)));
      group.parts.empty() ? write_whole(group) : write_parts(group);
      const size_t most = group.parts.empty() ? summary_.options.top : rows_of_part();
      write_instants(group.marks, "mark", most);
      write_instants(group.counters, "counter", most);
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

  [[nodiscard]] bool has_top() const {
    return summary_.options.top != analysis::SummaryOptions().top;
  }
  [[nodiscard]] size_t rows_of_part() const {
    return has_top() ? summary_.options.top : kRowsOfPart;
  }

  [[nodiscard]] TextColumn name_column(const char* title) const {
    const size_t widest = (summary_.options.tree ? 2 : 1) * kWidestImportedName;  // with its indent
    return {.title = title, .kind = Kind::kName, .widest = is_imported_ ? widest : 0};
  }

  [[nodiscard]] std::string notes_of(const Row& row) const {
    if (summary_.options.by == Grouping::kOperator) return notes_on(row, TagNotes::kNoLauncher);
    return notes_on(row, is_imported_ ? TagNotes::kBrief : TagNotes::kAll);
  }

  void write_rest(uint64_t all, size_t written) {
    if (all <= written) return;
    const bool has_hint =
        summary_.options.parts && !has_top() && !std::exchange(has_told_of_top_, true);
    line("  ... and {} more{}", readable_count(all - written),
         has_hint ? "; --top N shows more of each table" : "");
  }

  // Not where the user has asked for certain ranges, or for the work of devices.
  [[nodiscard]] bool is_telling_of_samples() const {
    const trace::Trace& trace = report_.trace;
    const bool is_of_ranges = trace.filter.chooses_names() && trace.events != 0;
    return trace::has_profile(trace) && !is_of_ranges && !is_of_device_work(summary_.options.by);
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
    line("{} after {}. {}{}.", ending_of(trace), readable_duration(trace.run.duration_ns), counts,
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

  void write_whole(const Group& group) {
    const Rows rows = group.ranges.rows;
    if (rows.empty()) return;
    line("");
    write_ranges(rows, group.self_ns);
    write_rest(group.ranges.all_rows, rows.size());
    if (report_.trace.ranks > 1) write_over_ranks(rows);
  }

  void write_parts(const Group& group) {
    std::vector<const Row*> of_ranks;
    for (const Part& part : group.parts) {
      if (part.of == Part::Of::kFunctionsAside) {
        line("Left out: {} of threads that ran no operator; --by thread shows all.",
             counted(part.rows.size(), "function"));
        continue;
      }
      const Rows rows = Rows(part.rows).first(std::min(part.rows.size(), rows_of_part()));
      line("\n{}:", kPartTitles[static_cast<size_t>(part.of)]);
      write_ranges(rows, part.self_ns);
      write_rest(part.rows.size(), rows.size());
      std::ranges::copy_if(rows, std::back_inserter(of_ranks), [](const Row* row) {
        return row->over_ranks && row->over_ranks->ranks > 1;
      });
    }
    write_over_ranks(of_ranks);
  }

  void write_ranges(Rows rows, uint64_t all_ns) {
    const bool has_sums =
        std::ranges::any_of(rows, [](const Row* row) { return row->threads > 1; });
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
                              name_column("name")});
    for (const Row* row : rows) {
      const analysis::Durations& durations = row->durations;
      table.add(
          {percent_of(row->self_ns, all_ns), readable_duration(row->self_ns),
           readable_duration(row->total_ns()), fmt::format("{:.1f}", 100 * summary_.share_of(*row)),
           readable_count(row->threads), readable_count(durations.count()),
           readable_duration(durations.mean()), readable_duration(durations.percentile(50)),
           readable_duration(durations.percentile(99)), readable_duration(durations.max()),
           domain_of(*row->name), shown(*row->name, row->depth)},
          notes_of(*row));
    }
    table.finish();
  }

  void write_over_ranks(Rows rows) {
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
                              name_column("name")});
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

  // Returns the groups that it has listed.
  std::span<const Group> write_device_time(const Summary& summary, size_t most) {
    const Grouping by = summary.options.by;
    const auto groups = std::span(summary.groups).first(std::min(summary.groups.size(), most));
    const uint64_t all_ns = sum_of(summary.groups, &Group::self_ns);
    TextTable table(output_,
                    {{"%"}, {"device time"}, {"count"}, name_column(headings_of(by).first)});
    for (const Group& group : groups) {
      table.add({percent_of(group.self_ns, all_ns), readable_duration(group.self_ns),
                 readable_count(group.ranges.events), title_of(group, by)});
    }
    table.finish();
    write_rest(summary.groups.size(), groups.size());
    return groups;
  }

  void write_instants(const analysis::Table& instants, const char* title, size_t most) {
    const Rows rows = Rows(instants.rows).first(std::min(instants.rows.size(), most));
    if (rows.empty()) return;
    line("");
    TextTable table(output_, {{" count"}, {"domain", Kind::kWord}, name_column(title)});
    for (const Row* row : rows) {
      table.add({readable_count(row->durations.count()), domain_of(*row->name), shown(*row->name)},
                notes_of(*row));
    }
    table.finish();
    write_rest(instants.all_rows, rows.size());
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
  bool is_imported_ = report_.trace.has(Notice::kImported);
  bool has_told_of_sums_ = false;
  bool has_told_of_top_ = false;
};

}  // namespace

void write_summary_text(const SummaryReport& report, Output& output) {
  TextWriter(report, output).write(report.trace);
}

}  // namespace furrow::output
