#include "analysis/diagnose/ranks/matching.h"

#include <algorithm>
#include <memory>

#include "analysis/diagnose/ranks/endpoint.h"

namespace furrow::analysis {
namespace {

using SameKey = std::span<const Record*>;

// Works on one bin. The order of its records makes no difference.
class Matcher {
 public:
  Matcher(const trace::Trace& trace, size_t bins) : candidates(bins), trace_(trace) {}

  void match(SameKey group) {
    const auto first = std::bit_cast<Endpoint>(*group[0]);
    if (first.type() >= Endpoint::Type::kCollective) return match_collective(group);
    std::array<std::optional<Endpoint>, 3> parts;
    auto& [send, receive, end_of_send] = parts;
    for (const Record* record : group) {
      const auto endpoint = std::bit_cast<Endpoint>(*record);
      auto& part = (endpoint.who & Endpoint::kEndOfSend) != 0 ? end_of_send
                   : endpoint.type() == Endpoint::Type::kSend ? send
                                                              : receive;
      if (part) return;  // from jobs that ran side by side, which cannot be told apart
      part = endpoint;
    }
    if (!send || !receive) return;
    match_message(*send, *receive);
    if (end_of_send) propose_for_send(*end_of_send, *receive);
  }

  void keep_longest(SameKey group) {
    const auto weight = [](const Record* record) {
      const auto candidate = std::bit_cast<WaitCandidate>(*record);
      return std::tuple(candidate.wait_ns, candidate.late, candidate.awaited,
                        candidate.since_last_call_ns);
    };
    add_wait(std::bit_cast<WaitCandidate>(*std::ranges::max(group, {}, weight)));
  }

  JobAccount job;
  BinWriter candidates;

 private:
  // What happened this late may still have ended the call, since no two clocks agree fully.
  static uint64_t latest_cause_of(const Endpoint& endpoint) {
    return endpoint.end_ns() + endpoint.call_ns / 16;
  }

  void match_message(const Endpoint& send, const Endpoint& receive) {
    ++job.traffic.matched;
    if (send.start_ns > receive.end_ns()) {
      ++job.traffic.out_of_order;
      job.most_early_ns = std::max(job.most_early_ns, send.start_ns - receive.end_ns());
    }
    if (send.start_ns > receive.start_ns) {
      if (send.start_ns <= latest_cause_of(receive))
        propose(Awaited::kSender, receive, send, send.start_ns);
      return;
    }
    propose_for_send(send, receive);
  }

  void propose_for_send(const Endpoint& send, const Endpoint& receive) {
    // A receive that was posted earlier can be served during the call before, as when two ranks
    // send to each other and then wait.
    for (const uint64_t ns : {receive.start_ns, receive.start_ns - receive.detail}) {
      if (ns > send.start_ns && ns < send.end_ns())
        return propose(Awaited::kReceiver, send, receive, ns);
    }
  }

  // Each rank waited for the last one that came before it left. That holds for every collective,
  // whether all need all, or only the root.
  void match_collective(SameKey group) {
    members_.clear();
    for (const Record* record : group) members_.push_back(std::bit_cast<Endpoint>(*record));
    uint64_t size = std::ranges::min(members_, {}, &Endpoint::detail).detail;
    if (size == 0) size = std::max<uint64_t>(members_.size(), 2);
    if (members_[0].type() == Endpoint::Type::kCollective)
      ++(members_.size() == size ? job.traffic.collectives : job.traffic.partial_collectives);
    if (members_.size() > size) return;
    if ((members_[0].who & Endpoint::kOnDevice) != 0) return match_kernels();

    std::ranges::sort(members_, {}, [](const Endpoint& endpoint) {
      return std::pair(endpoint.start_ns, endpoint.thread());
    });
    for (const Endpoint& member : members_) {
      const Endpoint& last = *(
          std::ranges::upper_bound(members_, latest_cause_of(member), {}, &Endpoint::start_ns) - 1);
      const bool is_of_group = (member.who & Endpoint::kOfGroup) != 0;
      propose(is_of_group ? Awaited::kGroup : Awaited::kCollective, member, last, last.start_ns);
    }
  }

  // They end together, so the briefest came last. That needs no common clock, which the files of
  // other tools lack.
  void match_kernels() {
    const Endpoint last = std::ranges::min(members_, {}, [](const Endpoint& endpoint) {
      return std::pair(endpoint.call_ns, endpoint.thread());
    });
    for (const Endpoint& member : members_)
      propose(Awaited::kGroup, member, last, member.end_ns() - last.call_ns);
  }

  void propose(Awaited awaited, const Endpoint& waiter, const Endpoint& late, uint64_t until_ns) {
    const uint64_t ns = std::min(until_ns - waiter.start_ns, waiter.call_ns);
    if (ns == 0 || (waiter.who & Endpoint::kMayWait) == 0) return;
    const WaitCandidate candidate{mix(1, waiter.thread()),
                                  waiter.start_ns,
                                  waiter.thread(),
                                  late.thread(),
                                  waiter.site,
                                  ns,
                                  waiter.since_last_call_ns,
                                  static_cast<uint64_t>(awaited)};
    if ((waiter.who & Endpoint::kShared) == 0) return add_wait(candidate);
    constexpr int kStretchBits = 20;  // a thread's calls in a millisecond pack well
    candidates.add(mix(candidate.call, candidate.start_ns >> kStretchBits),
                   std::bit_cast<Record>(candidate));
  }

  void add_wait(const WaitCandidate& candidate) {
    const WaitKey key{static_cast<Awaited>(candidate.awaited), candidate.site};
    if (account_ == nullptr || key != key_) account_ = &job.waits[key_ = key];
    const trace::Thread& late = trace_.threads[candidate.late];
    account_->add({&trace_.threads[candidate.waiter],
                   {&late, candidate.start_ns, candidate.start_ns + candidate.wait_ns},
                   candidate.start_ns - candidate.since_last_call_ns},
                  mix(candidate.call, candidate.start_ns));
  }

  const trace::Trace& trace_;
  std::vector<Endpoint> members_;
  WaitKey key_;
  WaitAccount* account_ = nullptr;
};

}  // namespace

void match_endpoints(const trace::Trace& trace, cluster::RankGroup& readers, Bins& endpoints,
                     size_t most_in_memory, JobAccount& job) {
  // A call that completes several things has its endpoints in several bins.
  Bins candidates(endpoints.count(), most_in_memory);
  endpoints.drain(readers, [&](const Bin& bin) -> InTurn {
    const auto matcher = std::make_shared<Matcher>(trace, candidates.count());
    bin.for_each_group([&](SameKey group) { matcher->match(group); });
    return [&, matcher] {
      job.merge(matcher->job);
      candidates.add(std::move(matcher->candidates));
    };
  });
  candidates.drain(readers, [&](const Bin& bin) -> InTurn {
    const auto matcher = std::make_shared<Matcher>(trace, 0);
    bin.for_each_group([&](SameKey group) { matcher->keep_longest(group); });
    return [&, matcher] { job.merge(matcher->job); };
  });
}

}  // namespace furrow::analysis
