#include "output/render/status.h"

#include <fmt/format.h>

#include "base/text.h"
#include "base/units.h"
#include "output/args_json.h"
#include "output/json_writer.h"
#include "output/render/formats.h"
#include "output/render/notices.h"
#include "output/terminal_text.h"
#include "output/viewer_ids.h"

namespace furrow::output {
namespace {

using analysis::OpenRange;
using analysis::ThreadStatus;
using Alike = std::vector<const ThreadStatus*>;

std::string args_of(const OpenRange& range) {
  std::string json;
  if (const ArgsJson args(range.label); !args.is_empty())
    args.append(json, range.args.data(), true);
  return json;
}

std::string title_of(const trace::Thread& thread) {
  std::string process =
      fmt::format("{} {}", output::title_of(*thread.process), thread.process->pid);
  if (thread.tid == thread.process->pid) return process;
  return thread.is_device() ? fmt::format("{}, {}", process, thread.name)
                            : fmt::format("{}, thread {} {}", process, thread.name, thread.tid);
}

std::string title_of(const Alike& group) {
  if (group.size() == 1) return title_of(*group[0]->thread);
  trace::RankSet ranks;
  for (const ThreadStatus* each : group) {
    if (const Rank rank = each->thread->process->rank; rank.is_known()) ranks.add(rank.number);
  }
  return fmt::format("{}{}, such as {}", counted(group.size(), "thread"),
                     ranks.empty() ? "" : " of " + ranks.phrase(), title_of(*group[0]->thread));
}

template <typename Measure>
std::string spread_of(const Alike& group, Measure measure) {
  const auto [least, most] = std::ranges::minmax(group, {}, measure);
  const std::string from = readable_duration(measure(least));
  const std::string to = readable_duration(measure(most));
  return from == to ? from : from + " to " + to;
}

void write_group(const Alike& group, size_t columns, std::string& out) {
  constexpr size_t kMostLevels = 24;
  out += fmt::format("\n{}\n", printable(title_of(group)));
  const std::vector<OpenRange>& ranges = group[0]->ranges;
  const size_t first = ranges.size() - std::min(ranges.size(), kMostLevels);
  if (first != 0) out += fmt::format("  within {}\n", counted(first, "outer range"));
  for (size_t depth = first; depth < ranges.size(); ++depth) {
    const bool is_innermost = depth + 1 == ranges.size();
    const std::string args = is_innermost ? args_of(ranges[depth]) : "";
    std::string name = ranges[depth].label.name;
    if (is_innermost && !group[0]->stall.site().empty()) name += " @ " + group[0]->stall.site();
    const std::string time = "  for " + spread_of(group, [depth](const ThreadStatus* each) {
                               return each->ranges[depth].open_ns;
                             });
    const std::string indent(
        2 + std::min(2 * (depth - first), columns == 0 ? ~size_t{0} : columns / 4), ' ');
    const std::string line = fitted_line(columns, indent, printable(name), time);
    const bool wraps = columns != 0 && width_of(line) + 2 + width_of(args) > columns;
    out += line;
    if (!args.empty()) out += fmt::format("{}  {}", wraps ? "\n" + indent : "", printable(args));
    out += '\n';
  }
  out += fmt::format("  {}no event for {}\n", ranges.empty() ? "in no range; " : "",
                     spread_of(group, [](const ThreadStatus* each) { return each->quiet_ns; }));
}

void write_hang(const analysis::Finding& hang, std::string& out) {
  out += fmt::format("\n{}\n", hang.title);
  for (const std::string& sentence : hang.evidence) out += "  " + printable(sentence) + "\n";
  for (const std::string& line : stack_lines(hang)) out += "    " + printable(line) + "\n";
  if (!hang.doubt.empty()) out += "  " + hang.doubt + "\n";
  out += "  " + hang.advice + "\n";
}

void add_pending(JsonWriter& json, const analysis::Pending& pending) {
  if (pending.kind == mpi::PendingKind::kCollective) {
    json.add("kind", "collective");
    json.add("communicator", pending.communicator).add("sequence", pending.sequence);
    return;
  }
  json.add("kind", pending.kind == mpi::PendingKind::kSend ? "send" : "receive");
  json.add("peer", pending.peer).add("tag", pending.tag).add("communicator", pending.communicator);
}

void add_hang(JsonWriter& json, const analysis::Finding& hang) {
  json.add("kind", hang.kind).add("where", hang.where).add("within", hang.within);
  json.add("ranks", hang.ranks).add("evidence", hang.evidence);
  json.add("doubt", hang.doubt).add("advice", hang.advice);
}

void add_thread_status(JsonWriter& json, const ThreadStatus& status) {
  const auto& [thread, ranges, quiet_ns, stall] = status;
  json.add("process", thread->process->name()).add("pid", thread->process->pid);
  json.add("name", thread->name).add("tid", thread->tid);
  add_rank(json, *thread->process);
  json.add("quiet_ns", quiet_ns);
  json.add("ranges", ranges, [&](const OpenRange& range) {
    json.add("domain", range.label.operation->domain).add("name", range.label.name);
    json.add("open_ns", range.open_ns);
    if (const std::string args = args_of(range); !args.empty()) json.add("args", RawJson{args});
  });
  if (!stall.site().empty()) json.add("site", stall.site());
  if (!stall.pending.empty()) json.add("pending", stall.pending, add_pending);
}

}  // namespace

void write_status_text(const trace::Trace& trace, const Status& status, Output& output) {
  using enum Status::State;
  const std::string opening = status.state == kRecording ? "Recording for"
                              : status.state == kEnded   ? ending_of(trace) + " after"
                                                         : "Cut off after";
  output.buffer() +=
      fmt::format("{} {}: {}\n", opening, readable_duration(trace.end_ns - trace.start_ns),
                  printable(shell_command(trace.run.command)));
  if (status.threads.empty())
    output.buffer() += status.state == kRecording ? "No running thread has recorded anything.\n"
                                                  : "No range was left open.\n";
  for (const analysis::Finding& hang : status.hangs) write_hang(hang, output.buffer());
  for (const Alike& group : analysis::group_by_stack(status.threads)) {
    write_group(group, output.terminal_columns(), output.buffer());
    output.drain();
  }
}

void write_status_json(const trace::Trace& trace, const Status& status, Output& output) {
  static constexpr std::array kStates = {"recording", "ended", "cut_off"};
  JsonWriter::write_compact(output, [&](JsonWriter& json) {
    json.add("state", kStates.at(static_cast<size_t>(status.state)));
    json.add("duration_ns", trace.end_ns - trace.start_ns);
    json.add("hangs", status.hangs, add_hang).add("threads", status.threads, add_thread_status);
  });
}

}  // namespace furrow::output
