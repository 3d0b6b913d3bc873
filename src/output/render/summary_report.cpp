#include "output/render/summary_report.h"

#include <fmt/core.h>

#include "analysis/arithmetic.h"
#include "analysis/thread_profile.h"
#include "base/text.h"

namespace furrow::output {
namespace {

using analysis::Grouping;

bool has_pid(Grouping by) { return by == Grouping::kProcess || by == Grouping::kThread; }
bool has_rank(const trace::Trace& trace, Grouping by) {
  return trace.ranks != 0 && (by == Grouping::kRank || has_pid(by));
}

}  // namespace

bool SummaryReport::keeps(const analysis::FunctionTable::Row& row) const {
  return analysis::keeps_function(trace.filter, row.function.name);
}

std::vector<const analysis::FunctionTable::Row*> SummaryReport::rows_of(
    const analysis::FunctionTable& table) const {
  std::vector<const analysis::FunctionTable::Row*> rows;
  for (const analysis::FunctionTable::Row& row : table.rows) {
    if (keeps(row)) rows.push_back(&row);
  }
  std::ranges::stable_sort(rows, std::greater(),
                           [this](const auto* row) { return view.order.weight(*row); });
  return rows;
}

std::string percent_of(uint64_t part, uint64_t whole) {
  return fmt::format("{:.1f}", 100 * analysis::real(part) / analysis::real(std::max(whole, 1UL)));
}

std::string owner_title(const trace::Thread& thread, Grouping by) {
  const trace::Process& process = *thread.process;
  const Rank rank = process.rank;
  if (by == Grouping::kRank)
    return rank.is_known() ? fmt::format("Rank {}", rank.number) : "No rank";
  const std::string of_rank = rank.is_known() ? fmt::format(", rank {}", rank.number) : "";
  if (by == Grouping::kProcess) {
    return fmt::format("Process {} ({}){}", process.pid, printable(process.name()), of_rank);
  }
  const std::string name = thread.name.empty() ? "" : fmt::format(" ({})", printable(thread.name));
  return fmt::format("{} {}{} of process {}{}", thread.is_device() ? "Track" : "Thread", thread.tid,
                     name, process.pid, of_rank);
}

void add_owner(JsonWriter& json, Grouping by, const trace::Thread& thread) {
  add_rank(json, *thread.process);
  if (by == Grouping::kRank) return;
  json.add("pid", thread.process->pid).add("process", thread.process->name());
  if (by == Grouping::kThread) json.add("tid", thread.tid).add("thread", thread.name);
}

std::string owner_headings(const trace::Trace& trace, Grouping by) {
  return fmt::format("{}{}{}", has_rank(trace, by) ? ",rank" : "", has_pid(by) ? ",pid" : "",
                     by == Grouping::kThread ? ",tid,thread" : "");
}

std::string owner_columns(const trace::Trace& trace, Grouping by, const trace::Thread* thread) {
  std::string out;
  if (has_rank(trace, by)) {
    const Rank rank = thread->process->rank;
    out += rank.is_known() ? fmt::format(",{}", rank.number) : ",";
  }
  if (has_pid(by)) out += fmt::format(",{}", thread->process->pid);
  if (by == Grouping::kThread) out += fmt::format(",{},{}", thread->tid, csv_field(thread->name));
  return out;
}

}  // namespace furrow::output
