#include "analysis/thread_status.h"

#include <algorithm>
#include <map>
#include <optional>

#include "analysis/arithmetic.h"
#include "analysis/reading.h"
#include "common/model/mpi_requests.h"
#include "trace/read/mpi_marks.h"

namespace furrow::analysis {
namespace {

struct OpenRangeLister : trace::NullConsumer {
  void begin(const trace::Thread& /*thread*/, trace::Range& /*range*/,
             const trace::Range* /*parent*/) {
    stall.reset();
  }
  void end(const trace::Thread& /*thread*/, const trace::Range& /*range*/, trace::Ending /*ending*/,
           size_t /*depth*/) {
    stall.reset();
  }

  void suspend(const trace::Thread& thread, const trace::Range& range) {
    const uint64_t now_ns = std::max(thread.process->end_ns, range.start_ns);
    ranges.push_back(
        {*range.label, {range.args, range.args + range.label->arg_count}, now_ns - range.start_ns});
  }

  void mark(const trace::Thread& /*thread*/, const trace::Event& mark) {
    const trace::Label& label = *mark.label;
    const auto get = [&](const char* name) { return mark.arg(name); };
    if (label.role() == Role::kStalled) {
      stall = {label.place ? *label.place : trace::Place(), get("operations"), {}};
    } else if (label.role() == Role::kPending && stall) {
      stall->pending.push_back({static_cast<mpi::PendingKind>(get("kind")),
                                static_cast<int64_t>(get("peer")), static_cast<int64_t>(get("tag")),
                                get("communicator"), get("sequence"), get("bytes")});
    }
  }

  std::vector<OpenRange> ranges;  // innermost first
  std::optional<Stall> stall;
};

}  // namespace

std::string ThreadStatus::innermost_annotation() const {
  const auto found = std::find_if(ranges.rbegin(), ranges.rend(), [](const OpenRange& range) {
    return range.label.role() == Role::kAnnotation;
  });
  return found == ranges.rend() ? "" : found->label.name;
}

ThreadStatus status_of(const trace::Trace& trace, const trace::Thread& thread, uint64_t from_ns,
                       trace::Faults* faults) {
  const trace::ChunkEntry& last = thread.chunks.back();
  OpenRangeLister lister;
  auto lost = trace::replay_nested(
      trace, thread, {std::max(last.first_ns, from_ns), trace::Window::kForever}, lister);
  if (faults != nullptr) faults->lost.merge(lost);
  std::ranges::reverse(lister.ranges);
  return {&thread, std::move(lister.ranges), saturating_sub(thread.process->end_ns, last.last_ns),
          std::move(lister.stall).value_or(Stall())};
}

std::vector<ThreadStatus> thread_statuses(trace::Trace& trace) {
  const bool is_over = std::ranges::all_of(trace.processes, &trace::Process::has_ended);
  std::vector<ThreadStatus> all;
  trace::Faults faults;
  for (const trace::Thread& thread : trace.threads) {
    if (thread.chunks.empty() || !trace.filter.keeps(thread) ||
        thread.process->has_ended != is_over)
      continue;
    ThreadStatus found = status_of(trace, thread, trace.filter.window.from_ns, &faults);
    if (!found.ranges.empty() || (!is_over && thread.tid == thread.process->pid))
      all.push_back(std::move(found));
  }
  trace.report(faults);
  std::ranges::sort(all, {}, [](const ThreadStatus& each) {
    return std::tuple(each.thread->process->rank.number, each.thread->process->pid,
                      each.thread->tid, each.thread->index);
  });
  return all;
}

std::vector<std::vector<const ThreadStatus*>> group_by_stack(const std::vector<ThreadStatus>& all) {
  using Names = std::vector<std::pair<std::string_view, std::string_view>>;
  std::map<std::pair<Names, std::string>, size_t> stacks;
  std::vector<std::vector<const ThreadStatus*>> groups;
  for (const ThreadStatus& each : all) {
    Names names;
    names.reserve(each.ranges.size());
    for (const OpenRange& range : each.ranges)
      names.emplace_back(range.label.operation->domain, range.label.name);
    const auto [stack, is_new] =
        stacks.try_emplace({std::move(names), each.stall.site()}, groups.size());
    if (is_new) groups.emplace_back();
    groups[stack->second].push_back(&each);
  }
  std::ranges::sort(groups, {},
                    [](const auto& group) { return std::pair(group.size(), group[0]); });
  return groups;
}

}  // namespace furrow::analysis
