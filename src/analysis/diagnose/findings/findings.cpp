#include "analysis/diagnose/findings/findings.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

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

Finding finding_of(std::string_view key, const Kind& kind, Candidate candidate,
                   const Accounts& accounts) {
  const RangeName* name = candidate.name;
  const Capacity& capacity = accounts.*kind.capacity;
  if (kind.capacity == &Accounts::thread_capacity && accounts.job.ranks.size() > 1)
    candidate.evidence.emplace_back("These counts and times are sums over the ranks.");
  return {key,
          kind.title,
          candidate.where.empty() ? name->text : candidate.where,
          name == nullptr ? "" : source_of(name->place),
          candidate.within == nullptr ? "" : candidate.within->text,
          static_cast<uint64_t>(std::llround(real(candidate.loss.thread_ns) / capacity.mean_count)),
          candidate.loss.thread_ns,
          ratio(candidate.loss.thread_ns, capacity.ns),
          std::move(candidate.evidence),
          std::move(candidate.advice),
          candidate.loss.worst,
          std::move(candidate.ranks),
          candidate.waits_in == nullptr ? "" : candidate.waits_in->text,
          std::move(candidate.doubt),
          name == nullptr ? "" : name->text};
}

}  // namespace

std::vector<Finding> find_all(const Accounts& accounts, const DiagnosisOptions& options,
                              const trace::Filter& asked) {
  constexpr size_t kMostOfKind = 10;
  const auto by_loss = [](const Finding& left, const Finding& right) {
    return std::tie(right.lost_ns, left.where, left.within, left.kind) <
           std::tie(left.lost_ns, right.where, right.within, right.kind);
  };

  std::vector<Finding> findings;
  for (const auto& [key, kind] : kKinds) {
    std::vector<Finding> found;
    double share = 0;
    for (Candidate& candidate : kind->find(accounts)) {
      const bool is_wanted = is_chosen(asked, candidate.name, candidate.within) ||
                             is_chosen(asked, candidate.name, candidate.waits_in);
      if (candidate.loss.thread_ns == 0 || !is_wanted) continue;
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
