#include "export/messages.h"

#include <deque>
#include <unordered_map>

#include "trace/replay.h"

namespace furrow::exporting {
namespace {

using trace::MpiMark;

class MessageMatcher {
 public:
  MessageMatcher(const trace::Trace& trace, const std::function<void(const Message&)>& visit)
      : visit_(visit), is_read_(trace.ranks) {
    for (const trace::Thread& thread : trace.threads) {
      if (thread.process->rank.is_known() && trace.filter.keeps(thread))
        is_read_[thread.process->rank.number] = true;
    }
  }

  void next_chunk(const trace::Thread& /*thread*/) { sorts_.clear(); }
  void begin(const trace::Thread& /*thread*/, trace::Range& /*range*/,
             const trace::Range* /*parent*/) {}
  void end(const trace::Thread& /*thread*/, const trace::Range& /*range*/, trace::Ending /*ending*/,
           size_t /*depth*/) {}
  void span(const trace::Thread& /*thread*/, const trace::Event& /*span*/,
            trace::Ending /*ending*/) {}
  void counter(const trace::Thread& /*thread*/, const trace::Event& /*sample*/) {}

  void mark(const trace::Thread& thread, const trace::Event& mark) {
    if (mark.label->memo == nullptr) mark.label->memo = &sorts_.emplace_back(*mark.label);
    const MpiMark& sort = *static_cast<const MpiMark*>(mark.label->memo);
    if (!sort.is_message()) return;
    const uint64_t peer = sort.get(MpiMark::Arg::kPeer, mark.args);
    if (peer >= is_read_.size() || !is_read_[peer]) return;

    const trace::MessageName name = sort.message(thread, mark.args);
    const Half half{{&thread, mark.start_ns},
                    sort.get(MpiMark::Arg::kBytes, mark.args),
                    sort.kind() == MpiMark::Kind::kSend};
    const auto [other, is_first] = waiting_.try_emplace(name, half);
    if (is_first || other->second.is_send == half.is_send) return;
    const Half& sent = half.is_send ? half : other->second;
    const Half& received = half.is_send ? other->second : half;
    visit_({name, sent.end, received.end, received.bytes});
    waiting_.erase(other);
  }

 private:
  struct Half {
    MessageEnd end;
    uint64_t bytes;
    bool is_send;
  };

  struct Hash {
    size_t operator()(const trace::MessageName& name) const noexcept { return name.hash(); }
  };

  const std::function<void(const Message&)>& visit_;
  std::vector<bool> is_read_;  // by rank
  std::deque<MpiMark> sorts_;
  std::unordered_map<trace::MessageName, Half, Hash> waiting_;
};

}  // namespace

void for_each_message(trace::Trace& trace, const std::function<void(const Message&)>& visit) {
  if (trace.ranks == 0) return;
  MessageMatcher matcher(trace, visit);
  trace::replay(trace, matcher, {}, trace::ShareReader::Order::kByTime);
}

}  // namespace furrow::exporting
