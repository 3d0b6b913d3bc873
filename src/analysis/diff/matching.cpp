#include "analysis/diff/matching.h"

#include <algorithm>
#include <map>
#include <span>
#include <tuple>

namespace furrow::analysis::diff {
namespace {

struct Member {
  Stem stem;
  const Entry* entry;

  [[nodiscard]] auto family() const { return std::tie(stem.text, stem.is_site, *entry->kind); }
  // Of two numbers, the one with fewer digits comes first.
  [[nodiscard]] auto name() const {
    return std::tuple(stem.position, entry->name.size(), std::string_view(entry->name));
  }
};

// The names of one run that have the same stem, in order of position and name.
using Family = std::span<const Member>;

std::vector<Member> members_of(const Profile& profile) {
  auto members = list_of<Member>(profile.entries,
                                 [](const Entry& entry) { return Member{entry.stem(), &entry}; });
  std::ranges::sort(members, {}, [](const Member& member) {
    return std::tuple_cat(member.family(), member.name());
  });
  return members;
}

Family take_family(Family& rest, const Member& like) {
  const auto end = std::ranges::find_if(
      rest, [&](const Member& member) { return member.family() != like.family(); });
  const Family family(rest.begin(), end);
  rest = rest.subspan(family.size());
  return family;
}

// Whether the number counts something that happens, as in "step 12", or tells lasting things apart,
// as in "level 2".
bool has_running_number(Family before, Family after, size_t runs) {
  constexpr size_t kFewNames = 8;
  constexpr double kFewCallsOfThread = 4;
  const Family larger = before.size() > after.size() ? before : after;
  if (larger[0].stem.is_site || larger.size() <= kFewNames) return false;
  if (larger.size() > kMostNamesOfStem) return true;
  const Family smaller = before.size() > after.size() ? after : before;
  const auto passing = std::ranges::count_if(larger, [&](const Member& member) {
    const Calls& calls = member.entry->calls;
    return real(calls.count()) < kFewCallsOfThread * real(runs) * std::min(calls.threads(), 64.0) ||
           !std::ranges::binary_search(smaller, member.name(), {}, &Member::name);
  });
  return 2 * static_cast<size_t>(passing) > larger.size();
}

const Entry* pool(Family family, Profile& profile) {
  if (family.empty()) return nullptr;
  Entry& pooled = profile.entries.emplace_back(
      Entry{family[0].entry->kind, family[0].stem.text, nullptr, true, family[0].entry->role});
  for (const Member& member : family) {
    pooled.calls.merge(member.entry->calls);
    pooled.calls.take_from_total(member.entry->inside_stem_ns);
  }
  pooled.calls.settle();
  return &pooled;
}

// One run may have more steps, or more repeats.
bool has_like_counts(Family before, Family after) {
  const auto count = [](const Member& member) { return real(member.entry->calls.count()); };
  return std::ranges::equal(before, after, [&](const Member& old, const Member& now) {
    return count(old) * count(after[0]) == count(now) * count(before[0]);
  });
}

// Whether the nth name of one build is the nth of the other. A site's name is no guide: after an
// edit, one region can be on the line where another was. A user's name that both runs have stays
// with itself, since its number may be a size and not a line.
bool keeps_order(Family before, Family after) {
  if (before.size() != after.size()) return false;
  if (!before[0].stem.is_site) {
    const auto has_no_other_twin = [&](const Member& old, const Member& now) {
      return old.name() == now.name() ||
             !std::ranges::binary_search(after, old.name(), {}, &Member::name);
    };
    return std::ranges::equal(before, after, has_no_other_twin) && has_like_counts(before, after);
  }
  const uint64_t first_move = after[0].stem.position - before[0].stem.position;
  const auto moved_alike = [&](const Member& old, const Member& now) {
    return now.stem.position - old.stem.position == first_move;
  };
  return std::ranges::equal(before, after, moved_alike) || has_like_counts(before, after);
}

void match_by_name(Family before, Family after, std::vector<Pair>& pairs) {
  while (!before.empty() || !after.empty()) {
    const bool takes_old =
        after.empty() || (!before.empty() && before[0].name() <= after[0].name());
    const bool takes_new =
        before.empty() || (!after.empty() && after[0].name() <= before[0].name());
    pairs.push_back({takes_old ? before[0].entry : nullptr, takes_new ? after[0].entry : nullptr});
    before = before.subspan(takes_old ? 1 : 0);
    after = after.subspan(takes_new ? 1 : 0);
  }
}

// Joins the operators and calls that each side has under another vendor's name, if it has just one.
void match_across_vendors(std::vector<Pair>& pairs) {
  std::map<std::string, std::vector<Pair*>> alike;
  for (Pair& pair : pairs) {
    const Entry& entry = pair.entry();
    if (!pair.is_matched() && (entry.role == Role::kOperator || is_api_call(entry.role)))
      alike[without_vendor(entry.name)].push_back(&pair);
  }
  for (const auto& [name, found] : alike) {
    if (found.size() != 2) continue;
    Pair& one = *found[0];
    Pair& other = *found[1];
    if ((one.before == nullptr) == (other.before == nullptr)) continue;
    one = one.before != nullptr ? Pair{one.before, other.after} : Pair{other.before, one.after};
    other = {};
  }
  std::erase_if(pairs,
                [](const Pair& pair) { return pair.before == nullptr && pair.after == nullptr; });
}

}  // namespace

std::vector<Pair> match(Profile& before, Profile& after) {
  const std::vector<Member> old_members = members_of(before);
  const std::vector<Member> new_members = members_of(after);
  Family old_rest = old_members;
  Family new_rest = new_members;
  std::vector<Pair> pairs;
  pairs.reserve(old_members.size() + new_members.size());
  while (!old_rest.empty() || !new_rest.empty()) {
    const bool old_is_next =
        new_rest.empty() || (!old_rest.empty() && old_rest[0].family() < new_rest[0].family());
    const Member& next = old_is_next ? old_rest[0] : new_rest[0];
    const Family old = take_family(old_rest, next);
    const Family now = take_family(new_rest, next);
    const Profile& with_more = old.size() > now.size() ? before : after;
    if (has_running_number(old, now, with_more.runs.size())) {
      pairs.push_back({pool(old, before), pool(now, after)});
    } else if ((old.size() == 1 && now.size() == 1) || keeps_order(old, now)) {
      for (size_t at = 0; at < old.size(); ++at) pairs.push_back({old[at].entry, now[at].entry});
    } else {
      match_by_name(old, now, pairs);
    }
  }
  if (is_either_imported(before, after)) match_across_vendors(pairs);
  return pairs;
}

}  // namespace furrow::analysis::diff
