#include "analysis/diagnose/samples/profile.h"

#include <cmath>

#include "analysis/arithmetic.h"

namespace furrow::analysis {
namespace {

struct FunctionTally {
  Tally all;
  std::map<std::string, uint64_t> lines;
};

// What no function of the program's was seen in has the empty name.
std::map<std::string, FunctionTally> by_function(const Profile& profile) {
  std::map<std::string, FunctionTally> functions;
  for (const auto& [key, tally] : profile.entries) {
    const RangeName* site = key.second;
    FunctionTally& function = functions[site == nullptr ? "" : site->place.function];
    function.all.merge(tally);
    function.lines[site == nullptr ? "" : function_of(*site).source] += tally.ns;
  }
  return functions;
}

}  // namespace

void Profile::merge(const Profile& other) {
  for (const auto& [key, tally] : other.entries) entries[key].merge(tally);
}

Profile Profile::only(Choice is_chosen) const {
  Profile part = *this;
  std::erase_if(part.entries, [&](const auto& entry) { return !is_chosen(entry.first.first); });
  return part;
}

Profile Profile::scaled_to(uint64_t wanted_ns) const {
  const double scale = ratio(wanted_ns, ns());
  Profile scaled = *this;
  for (auto& [key, tally] : scaled.entries) tally.ns = rounded(real(tally.ns) * scale);
  return scaled;
}

uint64_t Profile::ns(Choice is_chosen) const {
  return sum_of(entries, [&](const auto& entry) {
    return is_chosen(entry.first.first) ? entry.second.ns : 0;
  });
}

uint64_t Profile::samples() const {
  return sum_of(entries, [](const auto& entry) { return entry.second.samples; });
}

Culprit function_of(const RangeName& name) {
  return {name.place.function, name.place.file.empty() ? "" : name.place.source(), 1};
}

Culprit culprit_in(const Profile& profile, const Profile& usual) {
  const auto functions = by_function(profile);
  auto usual_functions = by_function(usual);
  std::map<std::string, uint64_t> excess;
  for (const auto& [name, function] : functions)
    excess[name] = saturating_sub(function.all.ns, usual_functions[name].all.ns);
  if (excess.empty()) return {};

  const auto& [name, ns] = largest_entry(excess);
  const FunctionTally& function = functions.at(name);
  // A count of n samples is uncertain by its square root, and the excess must be twice that.
  if (name.empty() || ratio(ns, function.all.ns) * std::sqrt(real(function.all.samples)) < 2)
    return {};
  return {name, largest_entry(function.lines).first, ratio(ns, sum_of_values(excess))};
}

}  // namespace furrow::analysis
