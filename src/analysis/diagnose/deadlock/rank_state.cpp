#include "analysis/diagnose/deadlock/rank_state.h"

#include <set>

#include "analysis/arithmetic.h"
#include "analysis/reading.h"
#include "common/model/process_groups.h"

namespace furrow::analysis::deadlock {
namespace {

class HistoryReader : public MpiMarkConsumer {
 public:
  explicit HistoryReader(RankState& state) : state_(state) {}

  // Empty if the thread has made no call.
  std::optional<Caller> read(const trace::Trace& trace, const trace::Thread& thread) {
    caller_ = {};
    failed_.reset();
    is_in_finalize_ = false;
    last_end_ns_ = polls_from_ns_ = 0;
    // What explains a hang may lie before the time that was asked about.
    trace::replay_nested(trace, thread, {trace.kept_from_ns, trace.filter.window.to_ns}, *this);
    if (caller_.last_call.empty()) return std::nullopt;

    const uint64_t now_ns = thread.process->end_ns;
    caller_.thread = &thread;
    caller_.for_ns = saturating_sub(now_ns, last_end_ns_);
    if (polls_from_ns_ != 0) caller_.poll_ns = saturating_sub(now_ns, polls_from_ns_);
    ThreadStatus end = status_of(trace, thread, trace.kept_from_ns);
    caller_.within = end.innermost_annotation();
    caller_.quiet_ns = end.quiet_ns;
    if (failed_) {
      failed_->thread = &thread;
      failed_->last_call = caller_.last_call;
      return std::move(failed_);
    }
    if (!end.ranges.empty() && is_mpi(end.ranges.back().label.role())) {
      caller_.call = end.ranges.back().label.name;
      caller_.detail = end.ranges.back().label.detail();
      caller_.for_ns = end.ranges.back().open_ns;
      caller_.stall = std::move(end.stall);
    }
    return std::move(caller_);
  }

  void begin(const trace::Thread& /*thread*/, trace::Range& range, const trace::Range* /*parent*/) {
    constexpr uint64_t kThreadMultiple = 3;
    const Role role = range.label->role();
    if (!is_mpi(role)) return;
    caller_.last_call = range.label->name;
    if (role != Role::kPoll) {
      polls_from_ns_ = 0;
    } else if (polls_from_ns_ == 0) {
      polls_from_ns_ = range.start_ns;
    }
    is_in_finalize_ = role == Role::kJobEnd;
    state_.is_finalizing |= is_in_finalize_;
    awaited_.reset();
    if (range.label->detail() == Detail::kProcessGroup) return;
    state_.uses_mpi = true;
    if (role == Role::kJobStart) state_.is_threaded = range.arg("required") >= kThreadMultiple;
  }

  void end(const trace::Thread& /*thread*/, const trace::Range& range, trace::Ending ending,
           size_t /*depth*/) {
    if (!is_mpi(range.label->role())) return;
    last_end_ns_ = ending.ns;
    if (range.label->detail() != Detail::kProcessGroup || ending.unfinished) return;
    if (range.arg(kResultArg) == 0) return failed_.reset();
    if (failed_ || !awaited_) return;
    Caller& caller = failed_.emplace(Caller());
    caller.call = range.label->name;
    caller.detail = range.label->detail();
    caller.for_ns = ending.ns - range.start_ns;
    caller.stall = {{}, 1, {*awaited_}};
    caller.failed_at_ns = ending.ns;
  }

  void mark(const trace::Thread& /*thread*/, const trace::Event& mark) {
    const trace::MpiMark& info = mpi_mark_of(*mark.label);
    if (info.is_traffic()) return note_traffic(info, mark);
    const auto get = [&](const char* name) { return mark.arg(name); };
    switch (info.role()) {
      using enum Role;
      case kPost:
        return open_request(
            get("request"),
            {mpi::PendingKind::kReceive, static_cast<int64_t>(get("peer")),
             static_cast<int64_t>(get("tag")), get("communicator"), get("request")});
      case kComplete: polls_from_ns_ = 0; return close_request(get("request"));
      case kJoin: join(get("communicator"), get("sequence")).joined_at_ns = mark.start_ns; return;
      case kPending:
        awaited_ = {mpi::PendingKind::kCollective, mpi::kNoRoot, 0, get("communicator"),
                    get("sequence")};
        return;
      default: return;
    }
  }

 private:
  void note_traffic(const trace::MpiMark& info, const trace::Event& mark) {
    using enum Role;
    using Arg = trace::MpiMark::Arg;
    const auto get = [&](Arg arg) { return info.get(arg, mark.args); };
    const uint64_t sequence = get(Arg::kSequence);
    const Channel channel{static_cast<int64_t>(get(Arg::kPeer)),
                          static_cast<int64_t>(get(Arg::kTag)), get(Arg::kCommunicator)};
    const uint64_t request = get(Arg::kRequest);
    polls_from_ns_ = 0;
    if (info.role() == kCommunicator) {
      state_.communicators[channel.communicator].size = get(Arg::kSize);
    } else if (info.role() == kCollective) {
      note_collective(channel.communicator, sequence, mark.label->subject());
    } else if (info.role() == kUnsent) {
      state_.sent[channel].next = sequence;
      std::erase_if(state_.requests, [&](const auto& entry) {
        const Pending& open = entry.second;
        return open.kind == mpi::PendingKind::kSend && open.sequence == sequence &&
               channel == Channel{open.peer, open.tag, open.communicator};
      });
    } else if (info.is_message()) {
      Flow& flow = (info.role() == kSend ? state_.sent : state_.received)[channel];
      flow = {flow.seen + 1, std::max(flow.next, sequence + 1), get(Arg::kBytes)};
      if (request == 0) return;
      if (info.role() == kReceive) return close_request(request);
      open_request(request, {mpi::PendingKind::kSend, channel.peer, channel.tag,
                             channel.communicator, sequence, flow.bytes});
    }
  }

  void note_collective(uint64_t communicator, uint64_t sequence, std::string_view call) {
    constexpr size_t kMostKept = 16;
    if (is_in_finalize_) return;  // which is not matched with the other ranks' collectives
    std::vector<PastCollective>& latest = join(communicator, sequence).latest;
    if (latest.size() < kMostKept) return latest.push_back({sequence, std::string(call)});
    latest[sequence % kMostKept].sequence = sequence;
    latest[sequence % kMostKept].call = call;
  }

  CommunicatorState& join(uint64_t communicator, uint64_t sequence) {
    CommunicatorState& member = state_.communicators[communicator];
    member.joined = std::max(member.joined, sequence + 1);
    return member;
  }

  // Threads are read one after another, so a request's end may be seen before its start.
  void open_request(uint64_t number, const Pending& request) {
    if (closed_early_.erase(number) == 0) state_.requests.emplace(number, request);
  }
  void close_request(uint64_t number) {
    if (state_.requests.erase(number) == 0) closed_early_.insert(number);
  }

  RankState& state_;
  Caller caller_;
  std::optional<Pending> awaited_;  // by a process group's call
  std::optional<Caller> failed_;
  uint64_t last_end_ns_ = 0;
  uint64_t polls_from_ns_ = 0;
  bool is_in_finalize_ = false;
  std::set<uint64_t> closed_early_;
};

}  // namespace

RankState read_rank_state(const trace::Trace& trace, const trace::Process& process) {
  RankState state;
  HistoryReader reader(state);
  for (const trace::Thread* thread : process.threads) {
    if (thread->chunks.empty() || thread->is_device()) continue;
    if (auto caller = reader.read(trace, *thread)) state.callers.push_back(std::move(*caller));
  }
  state.is_threaded &= state.uses_mpi;
  const trace::Stream& stream = trace.streams[process.stream];
  if (stream.membership.rank.is_known()) state.outcome = stream.outcome.value_or(trace::Outcome());
  return state;
}

}  // namespace furrow::analysis::deadlock
