#include "analysis/deadlock/standing.h"

#include <deque>
#include <set>

#include "analysis/roles.h"
#include "trace/mpi_marks.h"
#include "trace/replay.h"
#include "trace/request_marks.h"

namespace furrow::analysis::deadlock {
namespace {

class HistoryReader {
 public:
  explicit HistoryReader(Standing& standing) : standing_(standing) {}

  // Empty if the thread has made no call.
  std::optional<Caller> read(const trace::Trace& trace, const trace::Thread& thread) {
    caller_ = {};
    last_end_ns_ = polls_from_ns_ = 0;
    // What explains a hang may lie before the time that was asked about.
    trace::replay_nested(trace, thread, {trace.kept_from_ns, trace.filter.window.to_ns}, *this);
    if (caller_.last_call.empty()) return std::nullopt;

    const uint64_t now_ns = thread.process->end_ns;
    caller_.thread = &thread;
    caller_.for_ns = now_ns - std::min(now_ns, last_end_ns_);
    if (polls_from_ns_ != 0) caller_.poll_ns = now_ns - std::min(now_ns, polls_from_ns_);
    trace::Faults seen_again_later;
    Whereabouts end = whereabouts_of(trace, thread, trace.kept_from_ns, seen_again_later);
    caller_.within = end.innermost_annotation();
    if (!end.ranges.empty() && is_mpi(role_of(*end.ranges.back().label.operation))) {
      caller_.call = end.ranges.back().label.name;
      caller_.for_ns = end.ranges.back().open_ns;
      caller_.stall = std::move(end.stall);
    }
    return std::move(caller_);
  }

  void next_chunk(const trace::Thread& /*thread*/) { sorts_.clear(); }

  void begin(const trace::Thread& /*thread*/, trace::Range& range, const trace::Range* /*parent*/) {
    constexpr uint64_t kThreadMultiple = 3;
    const Role role = sort_of(*range.label).role;
    if (!is_mpi(role)) return;
    caller_.last_call = range.label->name;
    if (role != Role::kPoll) {
      polls_from_ns_ = 0;
    } else if (polls_from_ns_ == 0) {
      polls_from_ns_ = range.start_ns;
    }
    standing_.is_finalizing |= role == Role::kJobEnd;
    if (role == Role::kJobStart)
      standing_.is_threaded =
          trace::arg_named("required", *range.label, range.args) >= kThreadMultiple;
  }

  void end(const trace::Thread& /*thread*/, const trace::Range& range, trace::Ending ending,
           size_t /*depth*/) {
    if (is_mpi(sort_of(*range.label).role)) last_end_ns_ = ending.ns;
  }

  void mark(const trace::Thread& /*thread*/, const trace::Event& mark) {
    const Sort& sort = sort_of(*mark.label);
    if (sort.mpi.kind() != trace::MpiMark::Kind::kNone) return note_traffic(sort, mark);
    const auto get = [&](const char* name) {
      return trace::arg_named(name, *mark.label, mark.args);
    };
    switch (sort.request.kind()) {
      using enum trace::RequestMark::Kind;
      case kPost:
        return open_request(
            get("request"),
            {mpi::PendingKind::kReceive, static_cast<int64_t>(get("peer")),
             static_cast<int64_t>(get("tag")), get("communicator"), get("request")});
      case kComplete: polls_from_ns_ = 0; return close_request(sort.request.request(mark.args));
      case kJoin: join(get("communicator"), get("sequence")); return;
      default: return;
    }
  }

  void suspend(const trace::Thread& /*thread*/, const trace::Range& /*range*/) {}
  void span(const trace::Thread& /*thread*/, const trace::Event& /*span*/,
            trace::Ending /*ending*/) {}
  void counter(const trace::Thread& /*thread*/, const trace::Event& /*sample*/) {}

 private:
  struct Sort {
    Role role;
    trace::MpiMark mpi;
    trace::RequestMark request;
  };

  const Sort& sort_of(const trace::Label& label) {
    if (label.memo == nullptr) {
      label.memo = &sorts_.emplace_back(
          Sort{role_of(*label.operation), trace::MpiMark(label), trace::RequestMark(label)});
    }
    return *static_cast<const Sort*>(label.memo);
  }

  void note_traffic(const Sort& sort, const trace::Event& mark) {
    using enum trace::MpiMark::Kind;
    using Arg = trace::MpiMark::Arg;
    const auto get = [&](Arg arg) { return sort.mpi.get(arg, mark.args); };
    const uint64_t sequence = get(Arg::kSequence);
    const Channel channel{static_cast<int64_t>(get(Arg::kPeer)),
                          static_cast<int64_t>(get(Arg::kTag)), get(Arg::kCommunicator)};
    const uint64_t request = sort.request.request(mark.args);
    polls_from_ns_ = 0;
    if (sort.mpi.kind() == kCommunicator) {
      standing_.communicators[channel.communicator].size = get(Arg::kSize);
    } else if (sort.mpi.kind() == kCollective) {
      note_collective(channel.communicator, sequence, mark.label->name);
    } else if (sort.mpi.kind() == kUnsent) {
      standing_.sent[channel].next = sequence;
      std::erase_if(standing_.requests, [&](const auto& entry) {
        const Pending& open = entry.second;
        return open.kind == mpi::PendingKind::kSend && open.sequence == sequence &&
               channel == Channel{open.peer, open.tag, open.communicator};
      });
    } else if (sort.mpi.is_message()) {
      Flow& flow = (sort.mpi.kind() == kSend ? standing_.sent : standing_.received)[channel];
      flow = {flow.seen + 1, std::max(flow.next, sequence + 1), get(Arg::kBytes)};
      if (request == 0) return;
      if (sort.mpi.kind() == kReceive) return close_request(request);
      open_request(request, {mpi::PendingKind::kSend, channel.peer, channel.tag,
                             channel.communicator, sequence, flow.bytes});
    }
  }

  void note_collective(uint64_t communicator, uint64_t sequence, std::string_view name) {
    constexpr size_t kMostKept = 16;
    const std::string_view call = name.substr(name.find(' ') + 1);
    if (call == "MPI_Finalize") return;  // it stands in for no other
    std::vector<PastCollective>& latest = join(communicator, sequence).latest;
    if (latest.size() < kMostKept) return latest.push_back({sequence, std::string(call)});
    latest[sequence % kMostKept].sequence = sequence;
    latest[sequence % kMostKept].call = call;
  }

  Membership& join(uint64_t communicator, uint64_t sequence) {
    Membership& membership = standing_.communicators[communicator];
    membership.joined = std::max(membership.joined, sequence + 1);
    return membership;
  }

  // Threads are read one after another, so a request's end may be seen before its start.
  void open_request(uint64_t number, const Pending& request) {
    if (closed_early_.erase(number) == 0) standing_.requests.emplace(number, request);
  }
  void close_request(uint64_t number) {
    if (standing_.requests.erase(number) == 0) closed_early_.insert(number);
  }

  Standing& standing_;
  Caller caller_;
  uint64_t last_end_ns_ = 0;
  uint64_t polls_from_ns_ = 0;
  std::set<uint64_t> closed_early_;
  std::deque<Sort> sorts_;  // of the chunk
};

}  // namespace

Standing standing_of(const trace::Trace& trace, const trace::Process& process) {
  Standing standing;
  HistoryReader reader(standing);
  for (const trace::Thread* thread : process.threads) {
    if (thread->chunks.empty() || thread->is_device()) continue;
    if (auto caller = reader.read(trace, *thread)) standing.callers.push_back(std::move(*caller));
  }
  return standing;
}

}  // namespace furrow::analysis::deadlock
