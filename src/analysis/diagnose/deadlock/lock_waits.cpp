#include <fmt/format.h>

#include <map>

#include "analysis/arithmetic.h"
#include "analysis/diagnose/deadlock/hangs.h"
#include "analysis/diagnose/deadlock/wait_graph.h"
#include "analysis/range_name.h"
#include "analysis/reading.h"
#include "analysis/thread_status.h"
#include "base/units.h"

namespace furrow::analysis {
namespace {

using deadlock::WaitGraph;

struct Holder {
  const trace::Thread* thread;
  std::string name;  // of the range or span for which it holds the lock
};

// A critical section is a range, and a lock a span.
struct HeldLockLister : trace::NullConsumer {
  void end(const trace::Thread& thread, const trace::Range& range, trace::Ending ending,
           size_t /*depth*/) {
    span(thread, range, ending);
  }
  void span(const trace::Thread& thread, const trace::Event& event, trace::Ending ending) {
    if (ending.unfinished && event.label->arg_count != 0 &&
        event.label->role() == Role::kLockHeld) {
      holders.insert_or_assign(event.args[0], Holder{&thread, event.label->name});
    }
  }

  std::map<uint64_t, Holder> holders;  // by lock
};

struct Member {
  ThreadStatus status;
  Role role = Role::kOther;        // of its innermost range
  std::optional<uint64_t> team{};  // its innermost
  const Holder* holder = nullptr;  // of the lock that it waits for

  [[nodiscard]] const OpenRange& wait() const { return status.ranges.back(); }
};

std::vector<Member> members_of(const trace::Trace& trace, const trace::Process& process) {
  std::vector<Member> members;
  for (const trace::Thread* thread : process.threads) {
    if (thread->chunks.empty() || thread->is_device()) continue;
    Member member{status_of(trace, *thread, trace.kept_from_ns)};
    for (const OpenRange& range : member.status.ranges) {
      member.role = range.label.role();
      if (member.role == Role::kMember) member.team = range.args[0];
    }
    if (!member.status.ranges.empty()) members.push_back(std::move(member));
  }
  return members;
}

std::string wait_text(const Member& member) {
  const trace::Thread& thread = *member.status.thread;
  const std::string within = member.status.innermost_annotation();
  const std::string start = fmt::format(
      "Thread {} has waited {} in {}{}", thread.tid, readable_duration(member.wait().open_ns),
      member.wait().label.name, within.empty() ? "" : ", in " + within);
  if (member.holder == nullptr) return start + ", for the rest of its team.";
  return fmt::format("{}, for {}, which {} holds.", start, member.holder->name,
                     member.holder->thread == &thread
                         ? "it itself"
                         : fmt::format("thread {}", member.holder->thread->tid));
}

}  // namespace

std::optional<Hang> judge_locks(const trace::Trace& trace, const trace::Process& process) {
  using Needs = WaitGraph::Needs;
  HeldLockLister lister;
  replay_process(trace, process, trace::ShareReader::Order::kAsStored, lister);
  const std::map<uint64_t, Holder>& holders = lister.holders;
  std::vector<Member> members = members_of(trace, process);
  WaitGraph graph;
  std::map<const trace::Thread*, WaitGraph::Node> nodes;
  std::map<std::optional<uint64_t>, std::vector<WaitGraph::Node>> not_at_barrier;  // by team
  for (const Member& member : members) {
    const WaitGraph::Node node = nodes[member.status.thread] = graph.add(Needs::kAll);
    if (member.team && member.role != Role::kBarrierWait)
      not_at_barrier[member.team].push_back(node);
  }
  for (size_t at = 0; at < members.size(); ++at) {
    Member& member = members[at];
    if (member.wait().open_ns < kHangNs) continue;
    if (member.role == Role::kBarrierWait) graph.set(at, Needs::kAll, not_at_barrier[member.team]);
    if (member.role != Role::kLockWait || member.wait().args.empty()) continue;
    const auto holder = holders.find(member.wait().args[0]);
    if (holder == holders.end() || !nodes.contains(holder->second.thread)) continue;
    member.holder = &holder->second;
    graph.set(at, Needs::kAll, {nodes.at(member.holder->thread)});
  }
  graph.solve();

  size_t first = 0;
  while (first < members.size() && !graph.is_deadlocked(first)) ++first;
  if (first == members.size()) return std::nullopt;
  std::vector<WaitGraph::Node> cycle = graph.cycle_from(first);
  const auto waits_for_lock = [&](WaitGraph::Node node) { return members[node].holder != nullptr; };
  std::ranges::rotate(cycle, std::ranges::find_if(cycle, waits_for_lock));

  constexpr size_t kMostTold = 6;
  Hang hang;
  hang.is_deadlock = true;
  for (size_t at = 0; at < members.size(); ++at) {
    if (!graph.is_deadlocked(at)) continue;
    hang.threads.push_back(members[at].status.thread);
    hang.thread_ns += members[at].wait().open_ns;
  }
  for (const WaitGraph::Node node : std::span(cycle).first(std::min(kMostTold, cycle.size())))
    hang.evidence.push_back(wait_text(members[node]));
  if (const size_t rest = hang.threads.size() - hang.evidence.size(); rest != 0)
    hang.evidence.push_back(fmt::format("This holds up {}.", counted(rest, "more thread")));

  const Member& example = members[cycle[0]];
  hang.where = example.wait().label.name;
  if (const auto& place = example.wait().label.place) hang.source = source_of(*place);
  hang.within = example.status.innermost_annotation();
  hang.lost_ns = hang.thread_ns / hang.threads.size();
  hang.example = {example.status.thread, saturating_sub(process.end_ns, example.wait().open_ns),
                  process.end_ns};
  if (process.rank.is_known()) hang.ranks = {process.rank.number};
  if (cycle.size() == 1) {
    hang.advice = "Release the lock before taking it again, or use a nestable one.";
  } else if (std::ranges::all_of(cycle, waits_for_lock)) {
    hang.advice = "Take the locks in the same order on every thread.";
  } else {
    hang.advice = "Release the lock before the barrier.";
  }
  return hang;
}

}  // namespace furrow::analysis
