#include "analysis/whereabouts.h"

#include <algorithm>
#include <map>
#include <optional>

#include "analysis/roles.h"
#include "trace/replay.h"
#include "trace/request_marks.h"

namespace furrow::analysis {
namespace {

struct OpenRangeLister {
  void next_chunk(const trace::Thread& /*thread*/) {}
  void begin(const trace::Thread& /*thread*/, trace::Range& /*range*/,
             const trace::Range* /*parent*/) {
    stall.reset();
  }
  void end(const trace::Thread& /*thread*/, const trace::Range& /*range*/, trace::Ending /*ending*/,
           size_t /*depth*/) {
    stall.reset();
  }
  void span(const trace::Thread& /*thread*/, const trace::Event& /*span*/,
            trace::Ending /*ending*/) {}
  void counter(const trace::Thread& /*thread*/, const trace::Event& /*sample*/) {}

  void suspend(const trace::Thread& thread, const trace::Range& range) {
    const uint64_t now_ns = std::max(thread.process->end_ns, range.start_ns);
    ranges.push_back(
        {*range.label, {range.args, range.args + range.label->arg_count}, now_ns - range.start_ns});
  }

  void mark(const trace::Thread& /*thread*/, const trace::Event& mark) {
    const trace::Label& label = *mark.label;
    const auto get = [&](const char* name) { return trace::arg_named(name, label, mark.args); };
    using Kind = trace::RequestMark::Kind;
    const Kind kind = trace::RequestMark(label).kind();
    if (kind == Kind::kStalled) {
      const size_t at = label.name.find(" @ ");
      stall = {at == std::string::npos ? "" : label.name.substr(at + 3), get("operations"), {}};
    } else if (kind == Kind::kPending && stall) {
      stall->pending.push_back({static_cast<mpi::PendingKind>(get("kind")),
                                static_cast<int64_t>(get("peer")), static_cast<int64_t>(get("tag")),
                                get("communicator"), get("sequence"), get("bytes")});
    }
  }

  std::vector<OpenRange> ranges;  // innermost first
  std::optional<Stall> stall;
};

}  // namespace

std::string Whereabouts::innermost_annotation() const {
  const auto found = std::find_if(ranges.rbegin(), ranges.rend(), [](const OpenRange& range) {
    return is_programs_own(range.label.operation->domain);
  });
  return found == ranges.rend() ? "" : found->label.name;
}

Whereabouts whereabouts_of(const trace::Trace& trace, const trace::Thread& thread, uint64_t from_ns,
                           trace::Faults& faults) {
  const trace::ChunkEntry& last = thread.chunks.back();
  OpenRangeLister lister;
  faults.lost.merge(trace::replay_nested(
      trace, thread, {std::max(last.first_ns, from_ns), trace::Window::kForever}, lister));
  std::ranges::reverse(lister.ranges);
  return {&thread, std::move(lister.ranges),
          thread.process->end_ns - std::min(thread.process->end_ns, last.last_ns),
          std::move(lister.stall).value_or(Stall())};
}

std::vector<Whereabouts> find_whereabouts(trace::Trace& trace) {
  const bool is_over = std::ranges::all_of(trace.processes, &trace::Process::has_ended);
  std::vector<Whereabouts> all;
  trace::Faults faults;
  for (const trace::Thread& thread : trace.threads) {
    if (thread.chunks.empty() || !trace.filter.keeps(thread) ||
        thread.process->has_ended != is_over)
      continue;
    Whereabouts found = whereabouts_of(trace, thread, trace.filter.window.from_ns, faults);
    if (!found.ranges.empty() || (!is_over && thread.tid == thread.process->pid))
      all.push_back(std::move(found));
  }
  trace.report(faults);
  std::ranges::sort(all, {}, [](const Whereabouts& each) {
    return std::tuple(each.thread->process->rank.number, each.thread->process->pid,
                      each.thread->tid, each.thread->index);
  });
  return all;
}

std::vector<std::vector<const Whereabouts*>> group_by_place(const std::vector<Whereabouts>& all) {
  std::map<std::vector<std::pair<std::string_view, std::string_view>>, size_t> places;
  std::vector<std::vector<const Whereabouts*>> groups;
  for (const Whereabouts& each : all) {
    std::vector<std::pair<std::string_view, std::string_view>> names;
    names.reserve(each.ranges.size() + 1);
    for (const OpenRange& range : each.ranges)
      names.emplace_back(range.label.operation->domain, range.label.name);
    names.emplace_back("", each.stall.site);
    const auto [place, is_new] = places.try_emplace(std::move(names), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(&each);
  }
  std::ranges::sort(groups, {},
                    [](const auto& group) { return std::pair(group.size(), group[0]); });
  return groups;
}

}  // namespace furrow::analysis
