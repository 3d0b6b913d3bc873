// A device finishes each piece of work before the next is ready.
#include <fmt/format.h>

#include "analysis/diagnose/findings/devices.h"
#include "base/units.h"

namespace furrow::analysis::kinds {
namespace {

// `subject` is as in "It runs".
Candidate launch_candidate(NamePair key, const WorkAccount& work, std::string_view subject,
                           bool has_calls) {
  const Gaps& gaps = work.short_gaps;
  const uint64_t mean_ns = work.total_ns / work.count;
  const uint64_t mean_gap_ns = gaps.loss.thread_ns / gaps.loss.count;
  Candidate candidate{
      key.first,
      key.second,
      gaps.loss,
      {fmt::format("{} {}, for {} on average.", subject, counted(work.count, "time"),
                   readable_duration(mean_ns)),
       fmt::format("Before {} of those the device is idle, for {} on average.",
                   readable_count(gaps.loss.count), readable_duration(mean_gap_ns))},
      "Fuse these launches or replay them as a graph"};
  const bool waits = !has_calls || sum_of_values(gaps.after_waits) > gaps.late_ns / 4;
  if (was_launched_in_time(gaps, has_calls)) {
    candidate.evidence.emplace_back(
        "The work was launched in time, or its launch is not in the trace.");
    candidate.advice = "Fuse these into fewer and longer kernels.";
    return candidate;
  }
  if (has_calls) {
    candidate.evidence.push_back(
        fmt::format("For {} of that time the host has not yet made the launch.",
                    readable_share(ratio(gaps.late_ns, gaps.loss.thread_ns))));
    if (const double unknown = ratio(gaps.unknown_ns, gaps.loss.thread_ns); unknown >= 0.05) {
      candidate.evidence.push_back(
          fmt::format("For another {} the cause is unknown, since the launch is not in the trace.",
                      readable_share(unknown)));
    }
  }
  mention_waits(gaps, candidate);
  candidate.advice += waits ? ", and do not wait for each one." : ", or give each more work.";
  if (waits && mean_ns > 4 * mean_gap_ns)
    candidate.advice = "Do not wait for each launch before making the next.";
  name_culprit(candidate, culprit_in(gaps.host), "Meanwhile the launching thread is");
  return candidate;
}

void name_operators(const Accounts& accounts, Candidate& candidate) {
  constexpr size_t kNamed = 3;
  ByName<uint64_t> before;
  for (const auto& [id, device] : accounts.devices) add_each(before, device.short_gaps_before);
  std::vector<std::string> parts;
  while (parts.size() < kNamed && !before.empty()) {
    const auto [name, ns] = *heaviest(before, std::identity());
    parts.push_back(
        fmt::format("{} ({})", name->text, readable_share(ratio(ns, candidate.loss.thread_ns))));
    before.erase(name);
  }
  if (parts.empty()) return;
  candidate.evidence.push_back(
      fmt::format("The operators with most of it before them: {}.", fmt::join(parts, ", ")));
}

std::vector<Candidate> find_launch_bound(const Accounts& accounts) {
  constexpr uint64_t kLeastGaps = 20;
  constexpr size_t kMostPlaces = 8;
  const bool has_calls = std::ranges::any_of(
      accounts.devices, [](const auto& device) { return device.second.has_calls; });
  std::vector<Candidate> candidates;
  WorkAccount all;
  ByName<uint64_t> by_work;
  ByName<uint64_t> by_annotation;
  for (const auto& [key, work] : accounts.work_of_all_devices()) {
    const Loss& gaps = work.short_gaps.loss;
    if (gaps.count == 0 || work.count == 0) continue;
    all.merge(work);
    by_work[key.first] += gaps.thread_ns;
    by_annotation[key.second] += gaps.thread_ns;
    if (gaps.count >= kLeastGaps)
      candidates.push_back(launch_candidate(key, work, "It runs", has_calls));
  }
  const Loss& loss = all.short_gaps.loss;
  const uint64_t placed_ns =
      sum_of(candidates, [](const auto& each) { return each.loss.thread_ns; });
  const bool has_few_places =
      candidates.size() <= kMostPlaces && placed_ns >= loss.thread_ns / 10 * 9;
  if (has_few_places || loss.count < kLeastGaps) return candidates;

  // A framework's gaps are spread over many kernels, none of which is to blame.
  const auto [annotation, inside_ns] = *heaviest(by_annotation, std::identity());
  Candidate whole = launch_candidate({heaviest(by_work, std::identity())->first,
                                      inside_ns > loss.thread_ns / 4 * 3 ? annotation : nullptr},
                                     all, "They run", has_calls);
  if (by_work.size() > 1)
    whole.where = fmt::format("{} different kernels and copies", readable_count(by_work.size()));
  name_operators(accounts, whole);
  return {whole};
}

}  // namespace

extern const Kind launch_bound = {"Bound by launches", find_launch_bound,
                                  &Accounts::device_capacity};

}  // namespace furrow::analysis::kinds
