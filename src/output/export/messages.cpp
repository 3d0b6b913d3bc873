#include "output/export/messages.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <unordered_map>

#include "analysis/reading.h"
#include "trace/read/replay.h"

namespace furrow::output {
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

// Pairs sends with receives. Both ends know a message by the same name (ranks, communicator, tag
// and sequence), so the half that comes first waits in a table for the other. A send is held back
// until its call ends, since the library may still refuse it. Where several processes read the
// trace, each half goes to the one that reads the receiver, in rounds that all take part in.
class MessageMatcher : public analysis::MpiMarkConsumer {
 public:
  MessageMatcher(cluster::RankGroup& writers, const trace::Trace& trace,
                 const std::function<void(const Message&)>& visit)
      : team_(writers),
        trace_(trace),
        visit_(visit),
        reader_of_(trace.ranks, kNobody),
        rounds_(writers.size() == 1 ? 0 : trace.events / writers.size() / kEventsPerRound + 1) {
    for (const trace::Thread& thread : trace.threads) {
      const trace::Process& process = *thread.process;
      if (process.rank.is_known() && trace.filter.keeps(thread))
        reader_of_[process.rank.number] = trace.streams[process.stream].reader;
    }
  }

  // The rounds lie at even steps of the trace's time.
  void reach(uint64_t ns) {
    const trace::Window period = trace_.period();
    while (round_ + 1 < rounds_ && ns > period.from_ns + period.length() / rounds_ * (round_ + 1))
      exchange();
  }

  void finish() {
    for (auto& [thread, sends] : unconfirmed_) pass_on(sends);
    while (round_ < rounds_) exchange();
  }

  void end(const trace::Thread& thread, const trace::Range& range, trace::Ending /*ending*/,
           size_t /*depth*/) {
    const auto sends = unconfirmed_.find(thread.index);
    if (sends != unconfirmed_.end() && !sends->second.empty() &&
        range.start_ns <= sends->second.back().ns) {
      pass_on(sends->second);
    }
  }

  void mark(const trace::Thread& thread, const trace::Event& mark) {
    const MpiMark& mpi = mpi_mark_of(*mark.label);
    if (!mpi.has_flow()) return;
    const uint64_t peer = mpi.get(MpiMark::Arg::kPeer, mark.args);
    if (peer >= reader_of_.size() || reader_of_[peer] == kNobody) return;

    const Half half{mpi.message(thread, mark.args), thread.index, mark.start_ns,
                    mpi.get(MpiMark::Arg::kBytes, mark.args), mpi.role() == Role::kSend};
    if (mpi.role() == Role::kReceive) return pass_on(half);
    std::vector<Half>& sends = unconfirmed_[thread.index];
    if (mpi.role() == Role::kUnsent) {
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
    // In order of time, since a later launch in the same recording uses the same names again.
    std::ranges::stable_sort(halves, {}, &Half::ns);
    for (const Half& half : halves) match(half);
  }

  cluster::RankGroup& team_;
  const trace::Trace& trace_;
  const std::function<void(const Message&)>& visit_;
  std::vector<size_t> reader_of_;  // by rank
  uint64_t rounds_;
  uint64_t round_ = 0;
  std::vector<std::string> outgoing_ = std::vector<std::string>(team_.size());
  // By thread, the sends of a call that has not ended, which the library may yet refuse.
  std::map<size_t, std::vector<Half>> unconfirmed_;
  std::unordered_map<trace::MessageName, Half, Hash> waiting_;
};

}  // namespace

void for_each_message(cluster::RankGroup& writers, trace::Trace& trace,
                      const std::function<void(const Message&)>& visit) {
  if (trace.ranks == 0) return;
  MessageMatcher matcher(writers, trace, visit);
  trace::replay(trace, matcher, {}, trace::ShareReader::Order::kByTime);
  matcher.finish();
}

}  // namespace furrow::output
