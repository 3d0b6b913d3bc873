// Threads wait for a file, a pipe or a socket, and nothing that was recorded works in their place.
#include <fmt/core.h>

#include "analysis/diagnose/findings/holdups.h"
#include "base/units.h"

namespace furrow::analysis::kinds {
namespace {

std::vector<Candidate> find_io_waits(const Accounts& accounts) {
  std::vector<Candidate> candidates;
  for (auto& [state, candidate, seen_ns, in_call] : holdups_by_function(accounts, is_io)) {
    const Loss& loss = candidate.loss;
    const bool is_file = state == ThreadState::kFile;
    // Samples miss some of the work at the other end, as in a process that has only just started.
    if (!is_file && loss.thread_ns < seen_ns / 5) continue;
    candidate.evidence.push_back(fmt::format("Threads wait here for a {} for {} in all{}{}.",
                                             name_of(state), readable_duration(loss.thread_ns),
                                             in_call,
                                             is_file ? "" : ", while nothing else has work to do"));
    if (const uint64_t hidden_ns = seen_ns - loss.thread_ns; hidden_ns >= seen_ns / 5) {
      candidate.evidence.push_back(
          fmt::format("They wait for {} more while other work goes on, which loses nothing.",
                      readable_duration(hidden_ns)));
    }
    candidate.advice =
        is_file
            ? "Read and write less, in larger pieces or on faster storage, sync less often, or "
              "do it on another thread while the work goes on."
            : "Find out what keeps the other end, or go on with other work while waiting for it.";
    candidates.push_back(std::move(candidate));
  }
  return candidates;
}

}  // namespace

extern const Kind io_wait = {"Waiting for I/O", find_io_waits, &Accounts::sampled_capacity};

}  // namespace furrow::analysis::kinds
