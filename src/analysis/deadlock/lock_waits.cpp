#include "analysis/deadlock/lock_waits.h"

#include <fmt/format.h>

#include <map>

#include "analysis/deadlock/hangs.h"
#include "analysis/deadlock/wait_graph.h"
#include "analysis/roles.h"
#include "analysis/whereabouts.h"
#include "base/units.h"
#include "trace/replay.h"

namespace furrow::analysis::deadlock {
namespace {

struct Holder {
  const trace::Thread* thread;
  std::string name;  // of the range or span for which it holds the lock
};

// A critical section is a range, and a lock a span.
struct HeldLockLister {
  void next_chunk(const trace::Thread& /*thread*/) {}
  void begin(const trace::Thread& /*thread*/, trace::Range& /*range*/,
             const trace::Range* /*parent*/) {}
  void end(const trace::Thread& thread, const trace::Range& range, trace::Ending ending,
           size_t /*depth*/) {
    span(thread, range, ending);
  }
  void span(const trace::Thread& thread, const trace::Event& event, trace::Ending ending) {
    if (ending.unfinished && event.label->arg_count != 0 &&
        role_of(*event.label->operation) == Role::kLockHeld) {
      holders.insert_or_assign(event.args[0], Holder{&thread, event.label->name});
    }
  }
  void mark(const trace::Thread& /*thread*/, const trace::Event& /*mark*/) {}
  void counter(const trace::Thread& /*thread*/, const trace::Event& /*sample*/) {}

  std::map<uint64_t, Holder> holders;  // by lock
};

std::map<uint64_t, Holder> holders_in(const trace::Trace& trace, const trace::Process& process) {
  const trace::Share share{&process, process.threads, trace.filter.window};
  trace::ShareReader reader(trace, share, trace::ShareReader::Order::kAsStored);
  HeldLockLister lister;
  trace::Player<HeldLockLister> player(trace.filter, lister);
  while (reader.next()) player.play(reader.excerpt());
  player.end_ranges(trace);
  player.end_spans();
  return std::move(lister.holders);
}

struct Member {
  Whereabouts place;
  Role role = Role::kOther;        // of its innermost range
  std::optional<uint64_t> team{};  // its innermost
  const Holder* holder = nullptr;  // of the lock that it waits for

  [[nodiscard]] const OpenRange& wait() const { return place.ranges.back(); }
};

std::vector<Member> members_of(const trace::Trace& trace, const trace::Process& process) {
  std::vector<Member> members;
  for (const trace::Thread* thread : process.threads) {
    if (thread->chunks.empty() || thread->is_device()) continue;
    trace::Faults seen_again_later;
    Member member{whereabouts_of(trace, *thread, trace.kept_from_ns, seen_again_later)};
    for (const OpenRange& range : member.place.ranges) {
      member.role = role_of(*range.label.operation);
      if (member.role == Role::kMember) member.team = range.args[0];
    }
    if (!member.place.ranges.empty()) members.push_back(std::move(member));
  }
  return members;
}

std::string wait_text(const Member& member) {
  const trace::Thread& thread = *member.place.thread;
  const std::string within = member.place.innermost_annotation();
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

std::optional<Verdict> judge_locks(const trace::Trace& trace, const trace::Process& process) {
  using Needs = WaitGraph::Needs;
  const std::map<uint64_t, Holder> holders = holders_in(trace, process);
  std::vector<Member> members = members_of(trace, process);
  WaitGraph graph;
  std::map<const trace::Thread*, WaitGraph::Node> nodes;
  std::map<std::optional<uint64_t>, std::vector<WaitGraph::Node>> not_at_barrier;  // by team
  for (const Member& member : members) {
    const WaitGraph::Node node = nodes[member.place.thread] = graph.add(Needs::kAll);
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
  Verdict verdict;
  verdict.is_deadlock = true;
  for (size_t at = 0; at < members.size(); ++at) {
    if (!graph.is_deadlocked(at)) continue;
    verdict.threads.push_back(members[at].place.thread);
    verdict.thread_ns += members[at].wait().open_ns;
  }
  for (const WaitGraph::Node node : std::span(cycle).first(std::min(kMostTold, cycle.size())))
    verdict.evidence.push_back(wait_text(members[node]));
  if (const size_t rest = verdict.threads.size() - verdict.evidence.size(); rest != 0)
    verdict.evidence.push_back(fmt::format("This holds up {}.", counted(rest, "more thread")));

  const Member& example = members[cycle[0]];
  verdict.where = example.wait().label.name;
  verdict.within = example.place.innermost_annotation();
  verdict.lost_ns = verdict.thread_ns / verdict.threads.size();
  verdict.example = {example.place.thread,
                     process.end_ns - std::min(process.end_ns, example.wait().open_ns),
                     process.end_ns};
  if (process.rank.is_known()) verdict.ranks = {process.rank.number};
  if (cycle.size() == 1) {
    verdict.advice = "Release the lock before taking it again, or use a nestable one.";
  } else if (std::ranges::all_of(cycle, waits_for_lock)) {
    verdict.advice = "Take the locks in the same order on every thread.";
  } else {
    verdict.advice = "Release the lock before the barrier.";
  }
  return verdict;
}

}  // namespace furrow::analysis::deadlock
