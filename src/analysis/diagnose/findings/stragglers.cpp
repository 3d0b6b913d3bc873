#include <fmt/format.h>

#include <cctype>
#include <numeric>

#include "analysis/diagnose/findings/findings.h"
#include "base/units.h"

namespace furrow::analysis {

std::vector<size_t> usual_stragglers(const ByMember& blame, size_t group_size) {
  std::vector<size_t> members(blame.size());
  std::iota(members.begin(), members.end(), 0);
  std::ranges::sort(members, {}, [&](size_t each) { return std::pair(~blame[each], each); });
  const uint64_t most_ns = blame.sum() / 5 * 4;
  size_t count = 0;
  for (uint64_t sum = 0; sum < most_ns;) sum += blame[members[count++]];
  members.resize(2 * count <= group_size ? count : 0);
  return members;
}

std::string who_is_late(std::string_view noun, std::vector<size_t> members, const ByMember& blame,
                        size_t group_size) {
  constexpr size_t kMostNamed = 8;
  if (members.empty())
    return fmt::format("Which of the {} is late changes from one time to the next.",
                       counted(group_size, noun));
  const uint64_t ns = sum_of(members, [&](size_t member) { return blame[member]; });
  const size_t all = members.size();
  members.resize(std::min(all, kMostNamed));
  std::ranges::sort(members);
  return fmt::format("{}{}{} {}{} of {} {} late, and {} {} of the waiting.",
                     static_cast<char>(std::toupper(noun[0])), noun.substr(1), all == 1 ? "" : "s",
                     fmt::join(members, ", "),
                     all > kMostNamed ? fmt::format(" and {} more", all - kMostNamed) : "",
                     readable_count(group_size), all == 1 ? "is" : "are",
                     all == 1 ? "causes" : "cause", readable_share(ratio(ns, blame.sum())));
}

}  // namespace furrow::analysis
