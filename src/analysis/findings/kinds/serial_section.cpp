// One thread works, or a small team, while the rest of its crew has nothing to do.
#include <fmt/core.h>

#include <set>

#include "analysis/findings/findings.h"
#include "base/units.h"

namespace furrow::analysis::kinds {
namespace {

enum class Stretch : uint8_t { kRange, kBetweenTeams, kBefore, kAfter, kSmallTeam };

// Gathers what the leaders of all crews did alone.
class SerialTime {
 public:
  void add_leader(const ThreadAccount& leader) {
    const std::set<const Place*> holders = holders_of_teams(leader);
    for (const auto& [key, solo] : leader.solo) {
      const Role role = solo.place->role;
      if (role == Role::kTeam || role == Role::kOverhead || is_mpi(role)) continue;
      if (holders.contains(solo.place)) {
        Loss own = solo.total;
        own.thread_ns = solo.self_ns;
        add(Stretch::kBetweenTeams, solo.place, solo.parent, own, 1, leader);
      } else if (solo.parent == nullptr || holders.contains(solo.parent)) {
        add(Stretch::kRange, solo.place, solo.parent, solo.total, 1, leader);
      }
    }
    for (const auto& [between, gap] : leader.gaps) {
      const auto [last, next] = between;
      add(next != nullptr ? Stretch::kBefore : Stretch::kAfter, next != nullptr ? next : last, last,
          gap, 1, leader);
    }
    for (const auto& [team, time] : leader.teams)
      add(Stretch::kSmallTeam, team.first, nullptr, time, team.second, leader);
  }

  void list(std::vector<Suspect>& suspects) const {
    for (const auto& [key, entry] : entries_)
      suspects.push_back(suspect_of(key.first, key.second, entry));
  }

 private:
  struct Entry {
    Loss idle;
    uint64_t wall_ns = 0;
    uint64_t working = 0;
    uint64_t crew = 0;
    ByPlace<uint64_t> neighbours;  // the ranges around it or, for a gap, before it
  };

  static std::set<const Place*> holders_of_teams(const ThreadAccount& leader) {
    std::vector<const Place*> pending;
    pending.reserve(leader.teams.size());
    for (const auto& [team, time] : leader.teams) pending.push_back(team.first);
    std::set<const Place*> holders;
    while (!pending.empty()) {
      const Place* place = pending.back();
      pending.pop_back();
      if (place == nullptr || !holders.insert(place).second) continue;
      for (auto use = leader.solo.lower_bound({place, nullptr});
           use != leader.solo.end() && use->first.first == place; ++use) {
        pending.push_back(use->first.second);
      }
    }
    return holders;
  }

  void add(Stretch stretch, const Place* place, const Place* neighbour, const Loss& time,
           uint64_t working, const ThreadAccount& leader) {
    if (working >= leader.crew() || time.thread_ns == 0) return;
    Entry& entry = entries_[{stretch, place}];
    entry.idle.merge(time.times(leader.crew() - working));
    entry.wall_ns += time.thread_ns;
    entry.working = std::max(entry.working, working);
    entry.crew = std::max(entry.crew, leader.crew());
    entry.neighbours[neighbour] += time.thread_ns;
  }

  static Suspect suspect_of(Stretch stretch, const Place* place, const Entry& entry) {
    const Place* neighbour = heaviest(entry.neighbours, std::identity())->first;
    const std::string idle =
        fmt::format("{} of {} threads {} nothing to do", entry.crew - entry.working, entry.crew,
                    entry.crew - entry.working == 1 ? "has" : "have");
    const std::string time = readable_duration(entry.wall_ns);
    const std::string times = counted(std::max<uint64_t>(entry.idle.count, 1), "time");
    Suspect suspect{place,
                    neighbour,
                    entry.idle,
                    {},
                    "Run it in parallel, make it shorter, or overlap it with parallel work."};
    switch (stretch) {
      case Stretch::kRange:
        suspect.evidence = {fmt::format("It runs {} for {} in all, while {}.", times, time, idle)};
        break;
      case Stretch::kBetweenTeams:
        suspect.evidence = {fmt::format(
            "It spends {} outside its parallel regions and inner ranges, while {}.", time, idle)};
        suspect.advice =
            "Put ranges around its serial parts to see which is long, and run that one in "
            "parallel.";
        break;
      case Stretch::kSmallTeam:
        suspect.evidence = {fmt::format("It runs {} with a smaller team, for {} in all, while {}.",
                                        times, time, idle)};
        suspect.advice =
            "Let it use all threads, if its `num_threads` or `if` clause no longer fits the work.";
        break;
      case Stretch::kBefore:
      case Stretch::kAfter:
        suspect.within = nullptr;
        suspect.where = place == nullptr
                            ? "outside all ranges"
                            : (stretch == Stretch::kBefore ? "before " : "after ") + place->name;
        suspect.evidence = {fmt::format(
            "Code outside all ranges runs here {} for {} in all, while {}.", times, time, idle)};
        if (stretch == Stretch::kBefore) {
          suspect.evidence.push_back(neighbour == nullptr
                                         ? "Most of that is the program's start."
                                         : fmt::format("Most of it follows {}.", neighbour->name));
        }
        suspect.advice =
            "Run the code that lies there in parallel, or make it shorter; a range around it would "
            "name it.";
    }
    return suspect;
  }

  std::map<std::pair<Stretch, const Place*>, Entry> entries_;
};

std::vector<Suspect> find_serial_sections(const Ledger& ledger) {
  SerialTime serial;
  for (const auto& [thread, account] : ledger.threads) {
    if (account.crew() > 1) serial.add_leader(account);
  }
  for (const auto& [crew, account] : ledger.rank_leaders) serial.add_leader(account);
  std::vector<Suspect> suspects;
  serial.list(suspects);

  for (const auto& [place, region] : ledger.regions) {
    if (region.is_tiny()) continue;
    for (const auto& [construct, loss] : region.alone) {
      suspects.push_back(
          {construct,
           region.within,
           loss,
           {fmt::format("One thread of {} runs it inside {}, and the others wait for {} in all.",
                        region.work.size(), place->name, readable_duration(loss.thread_ns))},
           "Share its work among the team, or give the others something to do before the next "
           "barrier."});
    }
  }
  return suspects;
}

}  // namespace

extern const Kind serial_section = {"Serial section", find_serial_sections};

}  // namespace furrow::analysis::kinds
