#include <fmt/format.h>

#include <ranges>
#include <set>

#include "base/process_status.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/messages.h"
#include "record/launch/remote.h"

namespace furrow::cli {
namespace {

std::string command_for(const trace::Trace& trace, std::string_view command) {
  return fmt::format("`furrow {} {}`", command, shell_word(trace.path.native()));
}

}  // namespace

std::string advice_for_other_nodes(const trace::Trace& trace, std::string_view command) {
  const std::string here = host_name();
  std::set<std::string> hosts;
  for (const trace::Stream& stream : trace.streams) {
    if (!stream.outcome && !stream.host.empty() && stream.host != here) hosts.insert(stream.host);
  }
  if (hosts.empty()) return "";
  constexpr size_t kMostNamed = 4;
  return fmt::format(
      "run {} on {}{}", command_for(trace, command),
      fmt::join(hosts | std::views::take(kMostNamed), ", "),
      hosts.size() > kMostNamed ? " and " + counted(hosts.size() - kMostNamed, "other node") : "");
}

std::string advice_to_recover(const trace::Trace& trace) {
  std::vector<std::filesystem::path> cut;
  for (const trace::Stream& stream : trace.streams) {
    if (!stream.outcome && !stream.is_being_written) cut.push_back(stream.path);
  }
  if (cut.empty()) return "";
  if (!launch::sessions_of(cut).empty())
    return fmt::format("its last events are still in shared memory; {} completes it",
                       command_for(trace, "recover"));
  const std::string others = advice_for_other_nodes(trace, "recover");
  return others.empty()
             ? ""
             : "if the job was killed, its last events may still be in shared memory; " + others;
}

}  // namespace furrow::cli
