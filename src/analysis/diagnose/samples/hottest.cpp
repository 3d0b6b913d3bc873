#include "analysis/diagnose/stages.h"

namespace furrow::analysis {
namespace {

using HotSpotTimes = std::map<std::array<std::string, 3>, uint64_t>;  // by function, module, line

std::vector<HotSpot> hottest_first(const HotSpotTimes& times, uint64_t all_ns) {
  constexpr size_t kMostListed = 20;
  auto spots = list_of<HotSpot>(times, [all_ns](const auto& entry) {
    const auto& [names, ns] = entry;
    return HotSpot{names[0], names[1], names[2], ns, ratio(ns, all_ns)};
  });
  std::ranges::stable_sort(spots, std::greater(), &HotSpot::cpu_ns);
  spots.resize(std::min(spots.size(), kMostListed));
  return spots;
}

}  // namespace

std::optional<Hottest> hottest_in(const Profile& work) {
  HotSpotTimes functions;
  HotSpotTimes lines;
  for (const auto& [key, tally] : work.entries) {
    if (key.second == nullptr) continue;
    const trace::Place& place = key.second->place;
    functions[{place.function, place.module, ""}] += tally.ns;
    if (!place.file.empty()) lines[{place.function, place.module, place.source()}] += tally.ns;
  }
  if (functions.empty()) return std::nullopt;
  const uint64_t all_ns = work.ns();
  return Hottest{work.samples(), all_ns, hottest_first(functions, all_ns),
                 hottest_first(lines, all_ns)};
}

}  // namespace furrow::analysis
