#include "analysis/diagnose/findings/holdups.h"

namespace furrow::analysis {
namespace {

std::string in_call(const Holdup& holdup) {
  if (holdup.by_call.empty()) return "";
  const auto& [call, ns] = largest_entry(holdup.by_call);
  if (call.empty() || 2 * ns <= holdup.loss.thread_ns) return "";
  return (ns == holdup.loss.thread_ns ? ", in " : ", mostly in ") + call;
}

}  // namespace

Candidate candidate_of(const Holdup& holdup, const Accounts& accounts) {
  const double ranks = accounts.sampled_capacity.mean_count;
  Candidate candidate;
  if (holdup.loss.thread_ns >= SampleAccount::kLeastNs) candidate.loss = holdup.loss;
  candidate.lost_ns = rounded(real(holdup.lost_ns) / ranks);
  const std::vector<size_t> worst = usual_stragglers(holdup.by_rank, rounded(ranks));
  candidate.ranks.assign(worst.begin(), worst.end());
  return candidate;
}

std::vector<FunctionHoldup> holdups_by_function(const Accounts& accounts,
                                                Profile::Choice is_chosen) {
  struct Waits {
    Holdup all;
    std::map<std::string, uint64_t> lines;
    std::map<Profile::Key, double> takes;
  };
  std::map<std::pair<ThreadState, std::string>, Waits> by_function;
  for (const auto& [key, holdup] : accounts.samples.waits) {
    const auto [state, site] = key;
    if (!is_chosen(state)) continue;
    Waits& waits = by_function[{state, site == nullptr ? "" : site->place.function}];
    waits.all.merge(holdup);
    waits.lines[site == nullptr ? "" : function_of(*site).source] += holdup.loss.thread_ns;
    waits.takes[key] = ratio(holdup.loss.thread_ns, holdup.seen_ns);
  }
  return list_of<FunctionHoldup>(by_function, [&](const auto& entry) {
    const auto& [key, waits] = entry;
    Candidate candidate = candidate_of(waits.all, accounts);
    candidate.culprit = {key.second, largest_entry(waits.lines).first, 1};
    candidate.where =
        candidate.culprit ? candidate.culprit.text() : "outside the program's own code";
    candidate.takes = waits.takes;
    return FunctionHoldup{key.first, std::move(candidate), waits.all.seen_ns, in_call(waits.all)};
  });
}

}  // namespace furrow::analysis
