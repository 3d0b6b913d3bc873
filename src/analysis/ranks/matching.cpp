#include "analysis/ranks/matching.h"

#include <algorithm>
#include <memory>

#include "analysis/ranks/halves.h"

namespace furrow::analysis {
namespace {

using SameKey = std::span<const Record*>;

// Works on one bin. The order of its records makes no difference.
class Matcher {
 public:
  Matcher(const trace::Trace& trace, size_t bins) : claims(bins), trace_(trace) {}

  void match(SameKey group) {
    const auto first = std::bit_cast<Half>(*group[0]);
    if (first.type() >= Half::Type::kCollective) return match_collective(group);
    std::array<std::optional<Half>, 3> parts;
    auto& [send, receive, end_of_send] = parts;
    for (const Record* record : group) {
      const auto half = std::bit_cast<Half>(*record);
      auto& part = (half.who & Half::kEndOfSend) != 0 ? end_of_send
                   : half.type() == Half::Type::kSend ? send
                                                      : receive;
      if (part) return;  // from jobs that ran side by side, which cannot be told apart
      part = half;
    }
    if (!send || !receive) return;
    match_message(*send, *receive);
    if (end_of_send) claim_for_send(*end_of_send, *receive);
  }

  void settle(SameKey group) {
    const auto weight = [](const Record* record) {
      const auto claim = std::bit_cast<Claim>(*record);
      return std::tuple(claim.wait_ns, claim.late, claim.awaited, claim.lead_up_ns);
    };
    book(std::bit_cast<Claim>(*std::ranges::max(group, {}, weight)));
  }

  JobLedger ledger;
  Parcels claims;

 private:
  // What happened this late may still have ended the call, since no two clocks agree fully.
  static uint64_t latest_cause_of(const Half& half) { return half.end_ns() + half.call_ns / 16; }

  void match_message(const Half& send, const Half& receive) {
    ++ledger.traffic.matched;
    if (send.start_ns > receive.end_ns()) {
      ++ledger.traffic.out_of_order;
      ledger.most_early_ns = std::max(ledger.most_early_ns, send.start_ns - receive.end_ns());
    }
    if (send.start_ns > receive.start_ns) {
      if (send.start_ns <= latest_cause_of(receive))
        claim(Awaited::kSender, receive, send, send.start_ns);
      return;
    }
    claim_for_send(send, receive);
  }

  void claim_for_send(const Half& send, const Half& receive) {
    // A receive that was posted earlier can be served during the call before, as when two ranks
    // send to each other and then wait.
    for (const uint64_t ns : {receive.start_ns, receive.start_ns - receive.detail}) {
      if (ns > send.start_ns && ns < send.end_ns())
        return claim(Awaited::kReceiver, send, receive, ns);
    }
  }

  // Each rank waited for the last one that came before it left. That holds for every collective,
  // whether all need all, or only the root.
  void match_collective(SameKey group) {
    members_.clear();
    for (const Record* record : group) members_.push_back(std::bit_cast<Half>(*record));
    const auto size = std::ranges::min(members_, {}, &Half::detail).detail;
    if (members_[0].type() == Half::Type::kCollective)
      ++(members_.size() == size ? ledger.traffic.collectives : ledger.traffic.partial_collectives);
    if (members_.size() > size) return;

    std::ranges::sort(members_, {},
                      [](const Half& half) { return std::pair(half.start_ns, half.thread()); });
    for (const Half& member : members_) {
      const Half& last =
          *(std::ranges::upper_bound(members_, latest_cause_of(member), {}, &Half::start_ns) - 1);
      claim(Awaited::kCollective, member, last, last.start_ns);
    }
  }

  void claim(Awaited awaited, const Half& waiter, const Half& late, uint64_t until_ns) {
    const uint64_t ns = std::min(until_ns - waiter.start_ns, waiter.call_ns);
    if (ns == 0 || (waiter.who & Half::kMayWait) == 0) return;
    const Claim made{mix(1, waiter.thread()),
                     waiter.start_ns,
                     waiter.thread(),
                     late.thread(),
                     waiter.site,
                     ns,
                     waiter.lead_up_ns,
                     static_cast<uint64_t>(awaited)};
    if ((waiter.who & Half::kShared) == 0) return book(made);
    constexpr int kStretchBits = 20;  // a thread's calls in a millisecond pack well
    claims.add(mix(made.call, made.start_ns >> kStretchBits), std::bit_cast<Record>(made));
  }

  void book(const Claim& claim) {
    const WaitKey key{static_cast<Awaited>(claim.awaited), claim.site};
    if (account_ == nullptr || key != key_) account_ = &ledger.waits[key_ = key];
    const trace::Thread& late = trace_.threads[claim.late];
    account_->add({&trace_.threads[claim.waiter],
                   {&late, claim.start_ns, claim.start_ns + claim.wait_ns},
                   claim.start_ns - claim.lead_up_ns},
                  mix(claim.call, claim.start_ns));
  }

  const trace::Trace& trace_;
  std::vector<Half> members_;
  WaitKey key_;
  WaitAccount* account_ = nullptr;
};

}  // namespace

void match_halves(const trace::Trace& trace, cluster::Team& team, Bins& halves,
                  size_t most_in_memory, JobLedger& ledger) {
  // A call that completes several things has its halves in several bins, so they meet again.
  Bins claims(halves.count(), most_in_memory);
  halves.drain(team, [&](const Bin& bin) -> InTurn {
    const auto matcher = std::make_shared<Matcher>(trace, claims.count());
    bin.for_each_group([&](SameKey group) { matcher->match(group); });
    return [&, matcher] {
      ledger.merge(matcher->ledger);
      claims.add(std::move(matcher->claims));
    };
  });
  claims.drain(team, [&](const Bin& bin) -> InTurn {
    const auto matcher = std::make_shared<Matcher>(trace, 0);
    bin.for_each_group([&](SameKey group) { matcher->settle(group); });
    return [&, matcher] { ledger.merge(matcher->ledger); };
  });
}

}  // namespace furrow::analysis
