// Where the steps of a loop with no marks begin and end. docs/diagnosing.md has the rules.
#include <set>

#include "analysis/diagnose/training/loop.h"

namespace furrow::analysis {
namespace {

using Calls = std::vector<ThreadLog::Call>;

constexpr size_t kFewestLoopSteps = 2;

uint64_t middle_of(std::vector<uint64_t> values) {
  std::ranges::sort(values);
  return values[(values.size() - 1) / 2];
}

std::span<const ThreadLog::Call> ending_in(const Calls& calls, uint64_t from_ns, uint64_t to_ns) {
  const auto first = std::ranges::upper_bound(calls, from_ns, {}, &ThreadLog::Call::to_ns);
  return {first, std::ranges::upper_bound(first, calls.end(), to_ns, {}, &ThreadLog::Call::to_ns)};
}

// The last update of each step.
Calls last_updates(const ThreadLog& log, const Stretches& backward) {
  constexpr size_t kMostUpdatesOfBatch = 8;  // beyond which the loader only fills a store
  const Calls& updates = log.updates;
  const auto has_new_batch = [&](size_t at) {
    return !ending_in(log.fetches, updates[at - 1].to_ns, updates[at].to_ns).empty();
  };
  size_t batches = 0;
  std::map<NamePair, size_t> successions;
  for (size_t at = 1; at < updates.size(); ++at) {
    batches += has_new_batch(at) ? 1U : 0U;
    ++successions[{updates[at - 1].name, updates[at].name}];
  }
  const bool goes_by_batch = batches != 0 && (batches + 1) * kMostUpdatesOfBatch >= updates.size();

  Calls last{updates[0]};
  std::set<const RangeName*> in_step{updates[0].name};
  for (size_t at = 1; at < updates.size(); ++at) {
    const ThreadLog::Call& before = updates[at - 1];
    const ThreadLog::Call& update = updates[at];
    // A graph that is replayed shows no backward pass, but takes a new batch.
    const bool shares_gradients = !backward.empty() && !has_new_batch(at) &&
                                  touching(backward, {before.to_ns, update.to_ns}).empty();
    const bool takes_turns =
        !in_step.contains(update.name) && successions[{before.name, update.name}] > 1;
    if (shares_gradients || (goes_by_batch ? !has_new_batch(at) : takes_turns)) {
      last.pop_back();
    } else {
      in_step.clear();
    }
    last.push_back(update);
    in_step.insert(update.name);
  }
  return last;
}

}  // namespace

Calls steps_by_optimizer(const ThreadLog& log, const Stretches& backward) {
  if (log.updates.empty()) return {};
  Calls steps = last_updates(log, backward);
  if (steps.size() < kFewestLoopSteps) return {};

  // A step's lead lasts from the end of the one before to its first backward pass.
  Stretches leads;
  std::vector<uint64_t> lengths;
  std::vector<uint64_t> fetch_counts;
  for (uint64_t last_ns = 0; const ThreadLog::Call& update : steps) {
    const auto passes = touching(backward, {last_ns, update.to_ns});
    const trace::Window lead{
        last_ns, std::max(last_ns, passes.empty() ? update.from_ns : passes[0].from_ns)};
    if (!leads.empty()) {
      lengths.push_back(lead.length());
      fetch_counts.push_back(ending_in(log.fetches, lead.from_ns, lead.to_ns).size());
    }
    leads.push_back(lead);
    last_ns = update.to_ns;
  }
  const uint64_t usual_fetches = middle_of(fetch_counts);

  for (size_t at = 0; at < steps.size(); ++at) {
    const trace::Window lead = leads[at];
    const auto fetches = ending_in(log.fetches, lead.from_ns, lead.to_ns);
    uint64_t from_ns = lead.from_ns;
    if (usual_fetches != 0 && fetches.size() >= usual_fetches + (at == 0 ? 0 : 1)) {
      from_ns = fetches.last(usual_fetches)[0].from_ns;  // earlier batches were not trained on
    } else if (at == 0) {
      // Nothing tells where start-up ends, so the first lead is taken to be as the others are.
      from_ns = saturating_sub(lead.to_ns, middle_of(lengths));
      const auto around = touching(log.forward, {from_ns, from_ns + 1});
      if (!around.empty()) from_ns = around[0].from_ns;
    }
    steps[at].from_ns = lead.clamp(from_ns);
    steps[at].number = at + 1;
  }
  return steps;
}

Calls steps_by_loader(const ThreadLog& log, const Stretches& backward) {
  // Fetches with no operator between them, as from several loaders, begin one step.
  Calls batches;
  std::vector<uint64_t> operators;
  for (const ThreadLog::Call& fetch : log.fetches) {
    if (!batches.empty() && fetch.number == batches.back().number) continue;
    if (!batches.empty()) {
      batches.back().to_ns = std::max(fetch.from_ns, batches.back().from_ns);
      operators.push_back(saturating_sub(fetch.number, batches.back().number));
    }
    batches.push_back(fetch);
  }
  if (operators.size() < kFewestLoopSteps) return {};
  const uint64_t usual = middle_of(operators);

  // A loop that is left early has no fetch after its last batch.
  ThreadLog::Call& last = batches.back();
  operators.push_back(log.operators - last.number);
  for (const Stretches* work : {&log.forward, &backward}) {
    if (!work->empty()) last.to_ns = std::max(last.to_ns, work->back().to_ns);
  }
  if (operators.back() > 2 * usual) operators.back() = 0;

  // The fetch that finds a loader empty is followed by other work than a batch is.
  Calls steps;
  for (size_t at = 0; at < batches.size(); ++at) {
    if (2 * operators[at] <= usual) continue;
    steps.push_back(batches[at]);
    steps.back().number = steps.size();
  }
  return steps;
}

}  // namespace furrow::analysis
