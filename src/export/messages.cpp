#include "export/messages.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <unordered_map>

#include "trace/replay.h"

namespace furrow::exporting {
namespace {

using trace::MpiMark;

// One end of a message, in a form that can go to another reader.
struct Half {
  trace::MessageName name;
  size_t thread;
  uint64_t ns;
  uint64_t bytes;
  bool is_send;
};

class MessageMatcher {
 public:
  MessageMatcher(cluster::Team& team, const trace::Trace& trace,
                 const std::function<void(const Message&)>& visit)
      : team_(team),
        trace_(trace),
        visit_(visit),
        reader_of_(trace.ranks, kNobody),
        rounds_(team.size() == 1 ? 0 : trace.events / team.size() / kEventsPerRound + 1) {
    for (const trace::Thread& thread : trace.threads) {
      const trace::Process& process = *thread.process;
      if (process.rank.is_known() && trace.filter.keeps(thread))
        reader_of_[process.rank.number] = trace.streams[process.stream].reader;
    }
  }

  // A team passes halves on at even steps of the trace's time.
  void reach(uint64_t ns) {
    const trace::Window period = trace_.period();
    while (round_ + 1 < rounds_ && ns > period.from_ns + period.length() / rounds_ * (round_ + 1))
      exchange();
  }

  void finish() {
    for (auto& [thread, sends] : doubtful_) pass_on(sends);
    while (round_ < rounds_) exchange();
  }

  void next_chunk(const trace::Thread& /*thread*/) { sorts_.clear(); }
  void begin(const trace::Thread& /*thread*/, trace::Range& /*range*/,
             const trace::Range* /*parent*/) {}
  void end(const trace::Thread& thread, const trace::Range& range, trace::Ending /*ending*/,
           size_t /*depth*/) {
    const auto sends = doubtful_.find(thread.index);
    if (sends != doubtful_.end() && !sends->second.empty() &&
        range.start_ns <= sends->second.back().ns) {
      pass_on(sends->second);
    }
  }
  void span(const trace::Thread& /*thread*/, const trace::Event& /*span*/,
            trace::Ending /*ending*/) {}
  void counter(const trace::Thread& /*thread*/, const trace::Event& /*sample*/) {}

  void mark(const trace::Thread& thread, const trace::Event& mark) {
    if (mark.label->memo == nullptr) mark.label->memo = &sorts_.emplace_back(*mark.label);
    const MpiMark& sort = *static_cast<const MpiMark*>(mark.label->memo);
    if (!sort.has_flow()) return;
    const uint64_t peer = sort.get(MpiMark::Arg::kPeer, mark.args);
    if (peer >= reader_of_.size() || reader_of_[peer] == kNobody) return;

    const Half half{sort.message(thread, mark.args), thread.index, mark.start_ns,
                    sort.get(MpiMark::Arg::kBytes, mark.args), sort.kind() == MpiMark::Kind::kSend};
    if (sort.kind() == MpiMark::Kind::kReceive) return pass_on(half);
    std::vector<Half>& sends = doubtful_[thread.index];
    if (sort.kind() == MpiMark::Kind::kUnsent) {
      std::erase_if(sends, [&](const Half& send) { return send.name == half.name; });
      return;
    }
    if (!sends.empty() && sends.back().ns != half.ns) pass_on(sends);  // a filter hid their call
    sends.push_back(half);
  }

 private:
  static constexpr size_t kNobody = ~size_t{0};
  static constexpr uint64_t kEventsPerRound = 1 << 20;  // of each reader

  struct Hash {
    size_t operator()(const trace::MessageName& name) const noexcept { return name.hash(); }
  };

  void pass_on(const Half& half) {
    if (rounds_ == 0) return match(half);
    const size_t reader = reader_of_[half.name.receiver];
    if (reader != kNobody) outgoing_[reader] += trace::bytes_of(half);
  }

  void pass_on(std::vector<Half>& sends) {
    for (const Half& send : sends) pass_on(send);
    sends.clear();
  }

  void match(const Half& half) {
    const auto [other, is_first] = waiting_.try_emplace(half.name, half);
    if (is_first || other->second.is_send == half.is_send) return;
    const Half& sent = half.is_send ? half : other->second;
    const Half& received = half.is_send ? other->second : half;
    visit_({half.name,
            {&trace_.threads[sent.thread], sent.ns},
            {&trace_.threads[received.thread], received.ns},
            received.bytes});
    waiting_.erase(other);
  }

  void exchange() {
    ++round_;
    std::vector<Half> halves;
    for (const std::string& bytes :
         team_.all_to_all(std::exchange(outgoing_, std::vector<std::string>(team_.size())))) {
      for (size_t at = 0; at < bytes.size(); at += sizeof(Half))
        std::memcpy(&halves.emplace_back(), &bytes[at], sizeof(Half));
    }
    // A later command of the same recording uses the same names again.
    std::ranges::stable_sort(halves, {}, &Half::ns);
    for (const Half& half : halves) match(half);
  }

  cluster::Team& team_;
  const trace::Trace& trace_;
  const std::function<void(const Message&)>& visit_;
  std::vector<size_t> reader_of_;  // by rank
  uint64_t rounds_;
  uint64_t round_ = 0;
  std::vector<std::string> outgoing_ = std::vector<std::string>(team_.size());
  std::deque<MpiMark> sorts_;
  // By thread, the sends of a call that has not ended, which the library may yet refuse.
  std::map<size_t, std::vector<Half>> doubtful_;
  std::unordered_map<trace::MessageName, Half, Hash> waiting_;
};

}  // namespace

void for_each_message(cluster::Team& team, trace::Trace& trace,
                      const std::function<void(const Message&)>& visit) {
  if (trace.ranks == 0) return;
  MessageMatcher matcher(team, trace, visit);
  trace::replay(trace, matcher, {}, trace::ShareReader::Order::kByTime);
  matcher.finish();
}

}  // namespace furrow::exporting
