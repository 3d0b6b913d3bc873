// To add a kind of finding, add KIND.cpp to the folder `kinds`, with `const Kind KIND` in the
// namespace `kinds`. The build finds it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/diagnose/account/accounts.h"

namespace furrow::analysis {

// Time that one kind blames on one name. `find_all` decides whether it is large enough to report.
struct Candidate {
  const RangeName* name = nullptr;
  const RangeName* within = nullptr;
  Loss loss;
  std::vector<std::string> evidence;
  std::string advice;
  std::string where{};  // if it is not the name's text
  std::vector<uint32_t> ranks{};
  const RangeName* waits_in = nullptr;  // the call in which other ranks pay for it
  std::string doubt{};
  Culprit culprit{};

  // The waiting that is left out of `loss`, since those who were waited for were held up.
  Profile held_up{};
  // These two are for a holdup. It takes over that waiting, by state and site, in these parts.
  std::map<Profile::Key, double> takes{};
  std::optional<uint64_t> lost_ns{};  // which `loss` alone does not give
  bool is_from_samples = true;        // if it has that
};

struct Kind {
  std::string_view title;
  std::vector<Candidate> (*find)(const Accounts&);
  const Capacity Accounts::* capacity =
      &Accounts::thread_capacity;  // of which its losses are a part
};

std::vector<Finding> find_all(const Accounts& accounts, const DiagnosisOptions& options,
                              const trace::Filter& asked);

// Sets the culprit, if there is one, and adds a sentence such as "Meanwhile it is mostly in f".
void name_culprit(Candidate& candidate, Culprit culprit, std::string_view subject);

// Null if there is none. Ties go by name, so that every run says the same.
template <typename Account, typename Weight>
const auto* heaviest(const ByName<Account>& accounts, Weight weight) {
  const auto rank = [&](const auto& entry) {
    return std::pair(weight(entry.second),
                     entry.first == nullptr ? "" : std::string_view(entry.first->text));
  };
  return accounts.empty() ? nullptr : &*std::ranges::max_element(accounts, {}, rank);
}

// The fewest threads of a team, or ranks of a job, that caused most of the waiting, worst first.
// None if that takes over half of them.
std::vector<size_t> usual_stragglers(const ByMember& blame, size_t group_size);

// A sentence on them. `noun` is "thread" or "rank".
std::string who_is_late(std::string_view noun, std::vector<size_t> members, const ByMember& blame,
                        size_t group_size);

}  // namespace furrow::analysis
