// To add a kind of finding, add KIND.cpp to the folder `kinds`, with `const Kind KIND` in the
// namespace `kinds`. The build finds it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/ledger/ledger.h"

namespace furrow::analysis {

// Time that one kind blames on one place. Whether it is worth telling is not the kind's to say.
struct Suspect {
  const Place* place = nullptr;
  const Place* within = nullptr;
  Loss loss;
  std::vector<std::string> evidence;
  std::string advice;
  std::string where{};  // if it is not the place's name
  std::vector<uint32_t> ranks{};
  const Place* waits_in = nullptr;  // the call in which other ranks pay for it
  std::string doubt{};
};

struct Kind {
  std::string_view title;
  std::vector<Suspect> (*find)(const Ledger&);
  const Capacity Ledger::* capacity = &Ledger::crew_capacity;  // of which its losses are a part
};

std::vector<Finding> find_all(const Ledger& ledger, const DiagnosisOptions& options,
                              const trace::Filter& names);

// Null if there is none. Ties go by name, so that every run says the same.
template <typename Account, typename Weight>
const auto* heaviest(const ByPlace<Account>& accounts, Weight weight) {
  const auto rank = [&](const auto& entry) {
    return std::pair(weight(entry.second),
                     entry.first == nullptr ? "" : std::string_view(entry.first->name));
  };
  return accounts.empty() ? nullptr : &*std::ranges::max_element(accounts, {}, rank);
}

}  // namespace furrow::analysis
