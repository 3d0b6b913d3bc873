// A training loop waits for its next batch.
#include <fmt/core.h>

#include "analysis/diagnose/findings/findings.h"
#include "base/units.h"

namespace furrow::analysis::kinds {
namespace {

ThreadState usual_state_of(const std::string& function, const Profile& profile) {
  std::map<ThreadState, uint64_t> times;
  for (const auto& [key, tally] : profile.entries) {
    if (key.second != nullptr && key.second->place.function == function)
      times[key.first] += tally.ns;
  }
  return largest_entry(times).first;
}

std::string doing_in(ThreadState state) {
  if (is_on_cpu(state)) return "computes";
  if (state == ThreadState::kSleep) return "sleeps";
  if (state == ThreadState::kPeers) return "waits for other threads";
  return state == ThreadState::kOther || state == ThreadState::kStopped
             ? "is blocked"
             : fmt::format("waits for a {}", name_of(state));
}

void name_datasets_work(const Starvation& starvation, Candidate& candidate) {
  const bool has_workers = starvation.by_workers.ns() > starvation.in_loop.ns();
  const Profile& profile = has_workers ? starvation.by_workers : starvation.in_loop;
  if (profile.entries.empty()) return;
  if (profile.ns() < starvation.loss.thread_ns / 4) {
    candidate.evidence.emplace_back(
        "For most of that time no dataset is at work: batches are handed over, or workers start or "
        "end.");
    candidate.advice =
        "Keep the workers between epochs (persistent_workers=True), and put fewer and larger "
        "tensors in a batch. If the data is in memory already, try num_workers=0.";
    return;
  }
  name_culprit(candidate, culprit_in(profile),
               !has_workers ? "The loader has no workers, so the loop makes each batch itself,"
               : starvation.workers > 1
                   ? fmt::format("Meanwhile {} workers are", starvation.workers)
                   : "Meanwhile a worker is");
  if (!candidate.culprit) return;
  const std::string& function = candidate.culprit.function;
  const ThreadState state = usual_state_of(function, profile);
  candidate.evidence.push_back(fmt::format("There it mostly {}.", doing_in(state)));
  candidate.advice = fmt::format(
      fmt::runtime(is_on_cpu(state) ? "Make {} faster or do its work once beforehand, or give the "
                                      "loader {}workers (num_workers) while there are free cores."
                                    : "Have {} wait less, or give the loader {}workers "
                                      "(num_workers), which need no core while they wait."),
      function, has_workers ? "more " : "");
}

std::vector<Candidate> find_input_starvation(const Accounts& accounts) {
  const TrainingAccount& training = accounts.training;
  const Starvation& starvation = training.starvation;
  if (starvation.loader == nullptr) return {};
  Candidate candidate{starvation.loader,
                      nullptr,
                      starvation.loss,
                      {},
                      "Give the loader more workers (num_workers), or make its dataset faster."};
  candidate.lost_ns = training.lost_by(starvation.loss);
  candidate.is_from_samples = false;
  candidate.evidence.push_back(
      fmt::format("The loop waits for its loader for {} in all, which is {} of its time.",
                  readable_duration(starvation.waits_ns),
                  readable_share(ratio(starvation.waits_ns, starvation.loop_ns))));
  if (const uint64_t hidden_ns = starvation.waits_ns - starvation.loss.thread_ns;
      hidden_ns > starvation.waits_ns / 20) {
    candidate.evidence.push_back(
        fmt::format("For {} of that a device still has work, which loses nothing.",
                    readable_duration(hidden_ns)));
  }
  if (training.loops.size() > 1) {
    candidate.evidence.push_back(
        fmt::format("That is a sum over {} loops.", training.loops.size()));
    const std::vector<size_t> worst = usual_stragglers(starvation.by_rank, training.loops.size());
    candidate.ranks.assign(worst.begin(), worst.end());
  }
  name_datasets_work(starvation, candidate);
  return {candidate};
}

}  // namespace

extern const Kind input_starvation = {"Waiting for input", find_input_starvation,
                                      &Accounts::sampled_capacity};

}  // namespace furrow::analysis::kinds
