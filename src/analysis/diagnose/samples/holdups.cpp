// Finds the waits that a run has to wait for, in the samples of each stream.
//
// Most blocked time is harmless: a helper listens, a shell waits for its child, a reader waits for
// a writer that is busy. So time is cut into slices, and a first reading adds up what the threads
// of each rank, or else of the whole stream, do in each. A second then charges every wait by its
// Bearing. What it costs the run is its time divided by the threads that have work in that slice.
#include "analysis/diagnose/samples/share_samples.h"
#include "analysis/diagnose/samples/shortages.h"
#include "analysis/diagnose/stages.h"
#include "base/parallel.h"

namespace furrow::analysis {
namespace {

// What a sample says about the progress of the run. The first five are how far a wait counts.
enum Bearing : uint8_t {
  kAlways,        // for a lock, or for a file in a thread that has nothing else to wait for
  kFileIfNoWork,  // only while no thread works
  kIfNoWork,      // the same, and no file is why: a pipe's other end may be what works
  kIfAwaited,     // the same, and only while a main thread waits for other threads
  kIfAllWait,     // ready, but only to spin: while all threads wait for each other
  kAtWork,        // running or ready to
  kAwaiting,      // a main thread, for other threads
  kIrrelevant,
};

// Tells each sample's Bearing. It must be given each thread's in order.
class Bearings {
 public:
  Bearing of(const Actor& actor, const Profile::Key& key) {
    using enum ThreadState;
    const auto [state, site] = key;
    bool& was_spinning = was_spinning_[actor.thread];
    if (state != kReady) was_spinning = state == kSpinning;
    switch (state) {
      case kRunning: return kAtWork;
      case kReady:
        if (!actor.matters()) return kIrrelevant;
        return was_spinning ? kIfAllWait : kAtWork;
      case kLock: return site != nullptr || actor.matters() ? kAlways : kIrrelevant;
      case kFile: return actor.has_slack ? kFileIfNoWork : kAlways;
      case kPipe:
      case kSocket:
        if (actor.is_helper && (state == kPipe || !actor.matters())) return kIrrelevant;
        if (actor.matters()) return kIfNoWork;
        return site != nullptr && !actor.is_idle ? kIfAwaited : kIrrelevant;
      case kPeers: return actor.is_main() ? kAwaiting : kIrrelevant;
      default: return kIrrelevant;
    }
  }

 private:
  std::unordered_map<const trace::Thread*, bool> was_spinning_;
};

// Of one rank, or of a stream that has none.
struct Slice {
  std::array<uint64_t, kIrrelevant + 1> ns{};  // by Bearing
  uint64_t files_ns = 0;
  uint64_t spinning_ns = 0;
  uint64_t present = 0;   // threads that are at work or held up
  uint64_t pools_ns = 0;  // that thread pools had

  std::array<double, kIrrelevant + 1> counted{};  // the part of each
  double threads = 1;                             // that share the work
  double dormant = 0;                             // the part in which nothing above goes on

  void settle(uint64_t length_ns, uint64_t occupied_ns) {
    // Less than half is taken for samples that are out of place.
    const auto part_in = [&](Bearing bearing, uint64_t no_work_ns) {
      const double part = ratio(no_work_ns, std::min(ns[bearing], length_ns));
      counted[bearing] = part < 0.5 ? 0 : std::min(part, 1.0);
    };
    const uint64_t no_work_ns = saturating_sub(length_ns, ns[kAtWork]);
    const uint64_t unexplained_ns = saturating_sub(no_work_ns, files_ns);
    counted[kAlways] = counted[kAtWork] = 1;
    part_in(kFileIfNoWork, no_work_ns);
    part_in(kIfNoWork, unexplained_ns);
    part_in(kIfAwaited, std::min(unexplained_ns, ns[kAwaiting]));
    part_in(kIfAllWait, saturating_sub(length_ns, occupied_ns));

    double active_ns = 0;
    for (size_t bearing = 0; bearing < ns.size(); ++bearing)
      active_ns += counted[bearing] * real(ns[bearing]);
    threads = std::max({1.0, ratio(pools_ns, length_ns),
                        std::min(ratio(rounded(active_ns), length_ns), real(present))});
    const double rest = 1 - ratio(rounded(active_ns) + spinning_ns, length_ns);
    dormant = rest < 0.5 ? 0 : rest;
  }
};

class StreamHoldups {
 public:
  StreamHoldups(Plan& plan, const Cast& cast, const RanksByCpus& ranks)
      : filter_(plan.trace.filter),
        is_job_(!ranks.empty()),
        cast_(cast),
        sites_(plan.sites.of(*cast.processes[0].process)),
        slices_(cast.span),
        shortages_(sites_->stream(), cast, slices_, ranks) {}

  SampleAccount take() {
    fill_slices();
    Bearings bearings;
    cast_.read([&](const Actor& actor, const trace::Sample& sample) {
      const Profile::Key key = sites_->key_of(sample);
      const Bearing bearing = bearings.of(actor, key);
      if (!filter_.keeps(*actor.thread)) return;
      const Site& site = sites_->of(sample.stack);
      account_.stacks += site.has_code ? 1 : 0;
      account_.cut_stacks += site.is_cut ? 1 : 0;
      if (!is_holdup(key.first)) {
        add_other(actor, sample, key);
      } else if (bearing != kIrrelevant) {
        charge(sample, key, bearing);
      }
      if (actor.matters()) account_.active_ns += sample.weight_ns;
    });
    if (!is_job_) list_workers();
    return std::move(account_);
  }

 private:
  std::vector<Slice>& slices_of(const trace::Process& process) {
    return by_rank_.try_emplace(process.rank.number, slices_.count()).first->second;
  }

  void fill_slices() {
    std::unordered_map<const trace::Thread*, size_t>
        next_slices;  // that each is not yet counted in
    Bearings bearings;
    // What other ranks do is not known here, and the messages tell more.
    std::vector<uint64_t> occupied_ns(slices_.count(), is_job_ ? cast_.span.length() : 0);
    cast_.read([&](const Actor& actor, const trace::Sample& sample) {
      const Bearing bearing = bearings.of(actor, sites_->key_of(sample));
      std::vector<Slice>& slices = slices_of(*actor.thread->process);
      const bool is_occupied =
          bearing == kAtWork || bearing == kAlways || bearing == kIfNoWork ||
          (actor.matters() && is_own(sample.state) && sample.state != ThreadState::kChild);
      size_t& next_slice = next_slices[actor.thread];
      shortages_.note(sample);
      slices_.divide(sample, [&](size_t at, uint64_t ns) {
        slices[at].ns[bearing] += ns;
        if (bearing <= kAtWork && at >= next_slice) {
          ++slices[at].present;
          next_slice = at + 1;
        }
        if (is_occupied) occupied_ns[at] += ns;
        if (sample.state == ThreadState::kFile) slices[at].files_ns += ns;
        if (sample.state == ThreadState::kSpinning) slices[at].spinning_ns += ns;
      });
    });
    for (const Cast::Member& member : cast_.processes) {
      std::vector<Slice>& slices = slices_of(*member.process);
      for (const trace::Window window : member.judged)
        slices_.divide(
            window, [&](size_t at, uint64_t ns) { slices[at].pools_ns += ns * member.pool_size; });
    }
    for (auto& [rank, slices] : by_rank_) {
      for (size_t at = 0; at < slices.size(); ++at) {
        slices[at].settle(slices_.length_of(at), occupied_ns[at]);
        account_.dormant_ns += rounded(slices[at].dormant * real(slices_.length_of(at)));
      }
    }
    workers_ = sum_of(cast_.actors, [](const auto& entry) { return entry.second.is_worker; });
  }

  void list_workers() {
    const uint64_t least_ns = std::max(cast_.span.length() / 20, SampleAccount::kLeastNs);
    std::vector<const Actor*> workers;
    for (const auto& [thread, actor] : cast_.actors) {
      if (!actor.is_pooled && filter_.keeps(*thread) &&
          actor.times[ThreadState::kRunning] >= least_ns)
        workers.push_back(&actor);
    }
    for (const Actor* one : workers) {
      const auto lives_beside = [one](const Actor* other) {
        const trace::Process& ours = *one->thread->process;
        const trace::Process& theirs = *other->thread->process;
        return other != one && ours.start_ns < theirs.end_ns && theirs.start_ns < ours.end_ns;
      };
      if (std::ranges::any_of(workers, lives_beside))
        account_.workers_cpu_ns.push_back(one->times[ThreadState::kRunning]);
    }
  }

  void charge(const trace::Sample& sample, const Profile::Key& key, Bearing bearing) {
    const trace::Process& process = *sample.thread->process;
    const std::vector<Slice>& slices = slices_of(process);
    if (bearing == kIfAllWait && sample.thread->tid == process.pid)
      account_.ready_in_waits_ns += sample.weight_ns;
    // A stretch of waiting may be several samples, and a sample may be many brief waits.
    auto& last_key = latest_[sample.thread].first;
    Interval& wait = latest_[sample.thread].second;
    if (last_key != key || sample.start_ns() > wait.end_ns + kBetweenLooksNs / 10)
      wait = {sample.thread, sample.start_ns(), 0};
    wait.end_ns = sample.time_ns;
    last_key = key;
    const std::string& call = sites_->of(sample.stack).call;

    slices_.divide(sample, [&](size_t at, uint64_t seen_ns) {
      Holdup& holdup = key.first == ThreadState::kReady
                           ? shortages_.holdup_for(*sample.thread, at, account_)
                           : account_.waits[key];
      holdup.seen_ns += seen_ns;
      const uint64_t ns = rounded(real(seen_ns) * slices[at].counted[bearing]);
      if (ns == 0) return;
      holdup.loss.thread_ns += ns;
      holdup.by_call[call] += ns;
      holdup.loss.consider(wait.end_ns - wait.start_ns, wait);
      holdup.lost_ns += rounded(real(ns) / slices[at].threads);
      if (process.rank.is_known()) holdup.by_rank.add(process.rank.number, ns);
    });
  }

  void add_other(const Actor& actor, const trace::Sample& sample, const Profile::Key& key) {
    using enum ThreadState;
    const auto [state, site] = key;
    if (is_on_cpu(state)) add_cost(sample);
    if (state == kRunning) {
      const Site& at = sites_->of(sample.stack);
      account_.work.add({state, at.worker != nullptr ? at.worker : at.innermost}, sample.weight_ns);
      return;
    }
    const bool is_for_peers = state == kPeers || state == kSpinning;
    if (is_for_peers && actor.is_worker && !actor.is_pooled && workers_ > 1)
      account_.on_peers.add(key, sample.weight_ns);
    if (is_for_peers || state == kChild || (!actor.matters() && site == nullptr)) return;
    const std::vector<Slice>& slices = slices_of(*actor.thread->process);
    slices_.divide(sample, [&](size_t at, uint64_t ns) {
      if (slices[at].dormant > 0) account_.dormant.add(key, rounded(real(ns) * slices[at].dormant));
    });
  }

  // As bench/ finds it: the interrupt and the copy of the stack, or a stop and a start. That
  // is the sampled thread's time alone. The sampler's own is measured, in Cost::collector_ns.
  void add_cost(const trace::Sample& sample) {
    const trace::SamplingWay way = sample.thread->process->sampling.way;
    const uint64_t ns = way == trace::SamplingWay::kProc     ? 0
                        : way == trace::SamplingWay::kPtrace ? 40'000
                                                             : 10'000;
    ++account_.cpu_samples;
    account_.cost_ns += ns;
    account_.most_cost_ns = std::max(account_.most_cost_ns, costs_ns_[sample.thread] += ns);
  }

  const trace::Filter& filter_;
  bool is_job_;
  const Cast& cast_;
  std::shared_ptr<Sites> sites_;
  Slices slices_;
  Shortages shortages_;
  std::map<uint32_t, std::vector<Slice>> by_rank_;
  uint64_t workers_ = 0;
  std::unordered_map<const trace::Thread*, std::pair<Profile::Key, Interval>> latest_;
  std::unordered_map<const trace::Thread*, uint64_t> costs_ns_;
  SampleAccount account_;
};

}  // namespace

void account_for_samples(Plan& plan, Accounts& accounts) {
  const trace::Trace& trace = plan.trace;
  std::vector<std::vector<const trace::Process*>> streams(trace.streams.size());
  for (const trace::Process& process : trace.sampled_processes) {
    if (trace.is_ours(process)) streams[process.stream].push_back(&process);
  }
  std::erase_if(streams, [&](const auto& processes) {
    return std::ranges::none_of(
        processes, [&](const trace::Process* each) { return each->has_thread_in(trace.filter); });
  });
  const RanksByCpus ranks = count_ranks_by_cpus(trace);
  work_in_order(streams.size(), [&](size_t at) -> InTurn {
    const Cast cast(trace, streams[at], accounts, !ranks.empty());
    if (cast.processes.empty()) return [] {};
    return [&accounts, found = StreamHoldups(plan, cast, ranks).take()] {
      accounts.samples.merge(found);
    };
  });
}

}  // namespace furrow::analysis
