#include "analysis/findings/findings.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "analysis/ledger/efficiency.h"
#include "base/units.h"
#include "generated/finding_kinds.h"

namespace furrow::analysis {
namespace kinds {

#define FURROW_DECLARE_KIND(name) extern const Kind name;
FURROW_FINDING_KINDS(FURROW_DECLARE_KIND)
#undef FURROW_DECLARE_KIND

}  // namespace kinds
namespace {

#define FURROW_KIND_ROW(name) std::pair(#name, &kinds::name),
constexpr std::array kKinds = {FURROW_FINDING_KINDS(FURROW_KIND_ROW)};
#undef FURROW_KIND_ROW

Finding finding_of(std::string_view name, const Kind& kind, Suspect suspect, const Ledger& ledger) {
  const Place* place = suspect.place;
  const Capacity& capacity = ledger.*kind.capacity;
  if (kind.capacity == &Ledger::crew_capacity && ledger.job.ranks.size() > 1)
    suspect.evidence.emplace_back("These counts and times are sums over the ranks.");
  return {name,
          kind.title,
          suspect.where.empty() ? place->name : suspect.where,
          place == nullptr ? "" : std::string(place->source()),
          suspect.within == nullptr ? "" : suspect.within->name,
          static_cast<uint64_t>(std::llround(real(suspect.loss.thread_ns) / capacity.mean_count)),
          suspect.loss.thread_ns,
          ratio(suspect.loss.thread_ns, capacity.ns),
          std::move(suspect.evidence),
          std::move(suspect.advice),
          suspect.loss.worst,
          std::move(suspect.ranks),
          suspect.waits_in == nullptr ? "" : suspect.waits_in->name,
          std::move(suspect.doubt)};
}

}  // namespace

std::vector<Finding> find_all(const Ledger& ledger, const DiagnosisOptions& options,
                              const trace::Filter& names) {
  constexpr size_t kMostOfKind = 10;
  const auto by_loss = [](const Finding& left, const Finding& right) {
    return std::tie(right.lost_ns, left.where, left.within, left.kind) <
           std::tie(left.lost_ns, right.where, right.within, right.kind);
  };

  std::vector<Finding> findings;
  for (const auto& [name, kind] : kKinds) {
    std::vector<Finding> found;
    double share = 0;
    for (Suspect& suspect : kind->find(ledger)) {
      const bool is_wanted = is_chosen(names, suspect.place, suspect.within) ||
                             is_chosen(names, suspect.place, suspect.waits_in);
      if (suspect.loss.thread_ns == 0 || !is_wanted) continue;
      share += found.emplace_back(finding_of(name, *kind, std::move(suspect), ledger)).share;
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
