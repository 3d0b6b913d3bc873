#include "export/status.h"

#include <fmt/format.h>

#include "base/text.h"
#include "base/units.h"
#include "export/args_json.h"
#include "export/phrases.h"
#include "export/terminal_text.h"
#include "export/viewer_ids.h"

namespace furrow::exporting {
namespace {

using analysis::OpenRange;
using analysis::Whereabouts;
using Alike = std::vector<const Whereabouts*>;

std::string args_of(const OpenRange& range) {
  std::string json;
  if (const ArgsJson args(range.label); !args.is_empty())
    args.append(json, range.args.data(), true);
  return json;
}

std::string title_of(const trace::Thread& thread) {
  std::string process =
      fmt::format("{} {}", exporting::title_of(*thread.process), thread.process->pid);
  if (thread.tid == thread.process->pid) return process;
  return thread.is_device() ? fmt::format("{}, {}", process, thread.name)
                            : fmt::format("{}, thread {} {}", process, thread.name, thread.tid);
}

std::string title_of(const Alike& group) {
  if (group.size() == 1) return title_of(*group[0]->thread);
  trace::RankSet ranks;
  for (const Whereabouts* each : group) {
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
    if (is_innermost && !group[0]->stall.site.empty()) name += " @ " + group[0]->stall.site;
    const std::string time = "  for " + spread_of(group, [depth](const Whereabouts* each) {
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
                     spread_of(group, [](const Whereabouts* each) { return each->quiet_ns; }));
}

void write_hang(const analysis::Finding& hang, std::string& out) {
  out += fmt::format("\n{}\n", hang.title);
  for (const std::string& sentence : hang.evidence) out += "  " + printable(sentence) + "\n";
  if (!hang.doubt.empty()) out += "  " + hang.doubt + "\n";
  out += "  " + hang.advice + "\n";
}

template <typename Item, typename Write>
std::string json_array(const std::vector<Item>& items, Write write) {
  std::string out;
  for (const Item& item : items) out.append(out.empty() ? "" : ",").append(write(item));
  return "[" + out + "]";
}

std::string pending_json(const analysis::Pending& pending) {
  if (pending.kind == mpi::PendingKind::kCollective) {
    return fmt::format(R"({{"kind":"collective","communicator":{},"sequence":{}}})",
                       pending.communicator, pending.sequence);
  }
  return fmt::format(R"({{"kind":"{}","peer":{},"tag":{},"communicator":{}}})",
                     pending.kind == mpi::PendingKind::kSend ? "send" : "receive", pending.peer,
                     pending.tag, pending.communicator);
}

std::string hang_json(const analysis::Finding& hang) {
  return fmt::format(
      R"({{"kind":"{}","where":{},"within":{},"ranks":[{}],"evidence":{},"doubt":{},"advice":{}}})",
      hang.kind, json_string(hang.where), json_string(hang.within), fmt::join(hang.ranks, ","),
      json_array(hang.evidence, json_string), json_string(hang.doubt), json_string(hang.advice));
}

}  // namespace

void write_status_text(const trace::Trace& trace, const Status& status, Output& output) {
  using enum Status::State;
  const std::string opening = status.state == kRecording ? "Recording for"
                              : status.state == kEnded   ? ending_of(trace.run.outcome) + " after"
                                                         : "Cut off after";
  output.buffer() +=
      fmt::format("{} {}: {}\n", opening, readable_duration(trace.end_ns - trace.start_ns),
                  printable(shell_command(trace.run.command)));
  if (status.threads.empty())
    output.buffer() += status.state == kRecording ? "No running thread has recorded anything.\n"
                                                  : "No range was left open.\n";
  for (const analysis::Finding& hang : status.hangs) write_hang(hang, output.buffer());
  for (const Alike& group : analysis::group_by_place(status.threads)) {
    write_group(group, output.terminal_columns(), output.buffer());
    output.drain();
  }
}

void write_status_json(const trace::Trace& trace, const Status& status, Output& output) {
  constexpr std::array kStates = {"recording", "ended", "cut_off"};
  std::string& out = output.buffer();
  out += fmt::format(R"({{"state":"{}","duration_ns":{},"hangs":{},"threads":[)",
                     kStates.at(static_cast<size_t>(status.state)), trace.end_ns - trace.start_ns,
                     json_array(status.hangs, hang_json));
  std::string_view separator = "\n";
  for (const auto& [thread, ranges, quiet_ns, stall] : status.threads) {
    const Rank rank = thread->process->rank;
    out += fmt::format(R"({}{{"process":{},"pid":{},"name":{},"tid":{}{},"quiet_ns":{},"ranges":[)",
                       std::exchange(separator, ",\n"), json_string(thread->process->name()),
                       thread->process->pid, json_string(thread->name), thread->tid,
                       rank.is_known() ? fmt::format(R"(,"rank":{})", rank.number) : "", quiet_ns);
    for (const OpenRange& range : ranges) {
      const std::string args = args_of(range);
      out += fmt::format(R"({}{{"domain":{},"name":{},"open_ns":{}{}}})",
                         &range == ranges.data() ? "" : ",",
                         json_string(range.label.operation->domain), json_string(range.label.name),
                         range.open_ns, args.empty() ? "" : R"(,"args":)" + args);
    }
    out += ']';
    if (!stall.site.empty()) out += R"(,"site":)" + json_string(stall.site);
    if (!stall.pending.empty()) out += R"(,"pending":)" + json_array(stall.pending, pending_json);
    out += '}';
    output.drain();
  }
  out += "]}\n";
}

}  // namespace furrow::exporting
