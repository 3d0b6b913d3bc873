#include "analysis/diagnose/findings/findings.h"

#include <fmt/core.h>

#include <array>

#include "base/units.h"
#include "generated/finding_kinds.h"

namespace furrow::analysis {
namespace kinds {

#define FURROW_DECLARE_KIND(key) extern const Kind key;
FURROW_FINDING_KINDS(FURROW_DECLARE_KIND)
#undef FURROW_DECLARE_KIND

}  // namespace kinds
namespace {

#define FURROW_KIND_ROW(key) std::pair(#key, &kinds::key),
constexpr std::array kKinds = {FURROW_FINDING_KINDS(FURROW_KIND_ROW)};
#undef FURROW_KIND_ROW

// By how much the run would be shorter without the waiting that follows from each holdup.
using KnockOn = std::map<Profile::Key, uint64_t>;

void add_knock_on(const Profile& held_up, const Capacity& capacity, KnockOn& knock_on) {
  for (const auto& [key, tally] : held_up.entries)
    knock_on[key] += rounded(real(tally.ns) / capacity.mean_count);
}

// All that no candidate tells of.
KnockOn knock_on_in(const Accounts& accounts) {
  const uint64_t in_teams_ns =
      sum_of(accounts.regions, [](const auto& region) { return region.second.behind_ready_ns; });
  KnockOn knock_on{{{ThreadState::kReady, nullptr},
                    rounded(real(in_teams_ns) / accounts.thread_capacity.mean_count +
                            real(accounts.ready_in_mpi_ns()) / accounts.rank_capacity.mean_count)}};
  add_knock_on(accounts.extra_work.held_up, accounts.rank_capacity, knock_on);
  return knock_on;
}

void take_knock_on(const KnockOn& knock_on, Candidate& candidate) {
  const uint64_t ns = sum_of(candidate.takes, [&](const auto& entry) {
    const auto found = knock_on.find(entry.first);
    return found == knock_on.end() ? 0 : rounded(real(found->second) * entry.second);
  });
  if (ns == 0) return;
  candidate.lost_ns = *candidate.lost_ns + ns;
  if (ns < *candidate.lost_ns / 20) return;
  candidate.evidence.push_back(
      fmt::format("Other threads or ranks then wait for those, which makes {} of the time lost.",
                  readable_duration(ns)));
}

Finding finding_of(std::string_view key, const Kind& kind, Candidate candidate,
                   const Accounts& accounts) {
  const RangeName* name = candidate.name;
  const Capacity& capacity =
      candidate.lost_ns ? accounts.sampled_capacity : accounts.*kind.capacity;
  const uint64_t run_ns = rounded(real(capacity.ns) / capacity.mean_count);
  if (&capacity == &accounts.thread_capacity && accounts.job.ranks.size() > 1)
    candidate.evidence.emplace_back("These counts and times are sums over the ranks.");
  const uint64_t lost_ns = candidate.lost_ns
                               ? std::min(*candidate.lost_ns, run_ns)
                               : rounded(real(candidate.loss.thread_ns) / capacity.mean_count);
  const std::string source = candidate.lost_ns ? candidate.culprit.source : "";
  return {key,
          kind.title,
          candidate.where.empty() ? name->text : candidate.where,
          name == nullptr ? source : source_of(name->place),
          candidate.within == nullptr ? "" : candidate.within->text,
          lost_ns,
          candidate.loss.thread_ns,
          candidate.lost_ns ? ratio(lost_ns, run_ns) : ratio(candidate.loss.thread_ns, capacity.ns),
          std::move(candidate.evidence),
          std::move(candidate.advice),
          candidate.loss.worst,
          std::move(candidate.ranks),
          candidate.waits_in == nullptr ? "" : candidate.waits_in->text,
          std::move(candidate.doubt),
          name == nullptr ? "" : name->text,
          candidate.culprit.function,
          candidate.culprit.source,
          {},
          candidate.lost_ns && candidate.is_from_samples};
}

bool is_wanted(const trace::Filter& asked, const Candidate& candidate) {
  if (candidate.lost_ns && candidate.name == nullptr)
    return asked.keeps("", candidate.culprit.function);
  return is_chosen(asked, candidate.name, candidate.within) ||
         is_chosen(asked, candidate.name, candidate.waits_in);
}

}  // namespace

void name_culprit(Candidate& candidate, Culprit culprit, std::string_view subject) {
  if (!culprit) return;
  candidate.evidence.push_back(fmt::format(
      "{} {} {}.", subject, culprit.share > 0.5 ? "mostly in" : "in many functions, most of all in",
      culprit.text()));
  candidate.culprit = std::move(culprit);
}

std::vector<Finding> find_all(const Accounts& accounts, const DiagnosisOptions& options,
                              const trace::Filter& asked) {
  constexpr size_t kMostOfKind = 10;
  const auto by_loss = [](const Finding& left, const Finding& right) {
    return std::tie(right.lost_ns, left.where, left.within, left.kind, left.evidence) <
           std::tie(left.lost_ns, right.where, right.within, right.kind, right.evidence);
  };

  std::map<const Kind*, std::vector<Candidate>> candidates;
  KnockOn knock_on = knock_on_in(accounts);
  for (const auto& [key, kind] : kKinds) {
    for (const Candidate& candidate : candidates[kind] = kind->find(accounts))
      add_knock_on(candidate.held_up, accounts.*kind->capacity, knock_on);
  }

  std::vector<Finding> findings;
  for (const auto& [key, kind] : kKinds) {
    std::vector<Finding> found;
    double share = 0;
    for (Candidate& candidate : candidates[kind]) {
      take_knock_on(knock_on, candidate);
      if (candidate.loss.thread_ns == 0 || candidate.lost_ns == 0U || !is_wanted(asked, candidate))
        continue;
      share += found.emplace_back(finding_of(key, *kind, std::move(candidate), accounts)).share;
    }
    if (found.empty() || share < options.least_share) continue;

    // The largest always, since many small places can add up to much.
    std::ranges::sort(found, by_loss);
    size_t kept = 1;
    while (kept < std::min(found.size(), kMostOfKind) &&
           found[kept].share >= options.least_share / 5)
      ++kept;
    double rest = 0;
    for (size_t at = kept; at < found.size(); ++at) rest += found[at].share;
    if (rest > 0 && rest >= options.least_share / 5) {
      found[kept - 1].evidence.push_back(
          fmt::format("Beyond those listed, {} of this kind lose {} in all.",
                      counted(found.size() - kept, "smaller place"), readable_share(rest)));
    }
    std::move(found.begin(), found.begin() + static_cast<ptrdiff_t>(kept),
              std::back_inserter(findings));
  }
  std::ranges::sort(findings, by_loss);
  return findings;
}

}  // namespace furrow::analysis
