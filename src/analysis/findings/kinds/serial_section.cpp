// One thread works, or a small team, while the rest of the thread pool has nothing to do.
#include <fmt/core.h>

#include <set>

#include "analysis/findings/findings.h"
#include "base/units.h"

namespace furrow::analysis::kinds {
namespace {

enum class Stretch : uint8_t { kRange, kBetweenTeams, kBefore, kAfter, kSmallTeam };

// The longest of the processes that start within the moment, if together they fill most of it.
// The trace does not say whose child a process is.
const trace::Process* process_during(const Moment& moment, const trace::Trace& trace) {
  if (moment.thread == nullptr) return nullptr;
  const trace::Process& parent = *moment.thread->process;
  const trace::Process* longest = nullptr;
  std::vector<trace::Window> lives;
  for (const trace::Process& other : trace.processes) {
    if (other.stream != parent.stream || other.pid == parent.pid ||
        other.rank.number != parent.rank.number || other.start_ns < moment.start_ns ||
        other.start_ns >= moment.end_ns) {
      continue;
    }
    lives.push_back({other.start_ns, std::min(other.end_ns, moment.end_ns)});
    if (longest == nullptr || lives.back().length() > longest->end_ns - longest->start_ns)
      longest = &other;
  }
  return 2 * union_of(std::move(lives)) >= moment.end_ns - moment.start_ns ? longest : nullptr;
}

// Outside parallel regions, no runtime says whether the thread works.
void add_doubt(Suspect& suspect, bool is_range, const trace::Trace& trace) {
  const Place* place = suspect.place;
  if (is_range && place->role == Role::kAnnotation && !is_programs_own(place->domain)) {
    suspect.doubt = "This is a call to a device's runtime, so the thread may wait for the device.";
    suspect.advice = "Give the threads work while the device runs, or make this call less often.";
  } else if (const trace::Process* child = process_during(suspect.loss.worst, trace)) {
    suspect.doubt = fmt::format(
        "Process {} ({}) starts and runs meanwhile, so this thread probably waits for it.",
        child->pid, child->name());
    suspect.advice = fmt::format(
        "Go on with the work while that process runs, or make it shorter; `furrow summary --pid "
        "{}` shows what it does.",
        child->pid);
  } else {
    suspect.doubt =
        "The trace does not show whether the thread computes here, or waits for a file, a mutex or "
        "another process. If it waits, more threads will not help.";
  }
}

// Gathers what the primary threads of all pools did alone.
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

  void list(const Ledger& ledger, std::vector<Suspect>& suspects) const {
    for (const auto& [key, entry] : entries_) {
      Suspect& suspect = suspects.emplace_back(suspect_of(key.first, key.second, entry));
      if (key.first != Stretch::kSmallTeam) {
        add_doubt(suspect, key.first == Stretch::kRange, *ledger.trace);
      } else if (ledger.has_nested_teams) {
        suspect.doubt = "Nested regions may keep more threads busy here than are counted.";
      }
    }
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
                    "If it computes, run it in parallel. Otherwise make it shorter, or overlap it "
                    "with parallel work."};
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
        suspect.evidence = {fmt::format("It runs {} on fewer threads, for {} in all, while {}.",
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
            "Put a range around the code that lies there to name it. If it computes, run it in "
            "parallel; otherwise make it shorter.";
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
  serial.list(ledger, suspects);

  for (const auto& [place, region] : ledger.regions) {
    if (region.is_tiny()) continue;
    for (const auto& [construct, loss] : region.alone) {
      suspects.push_back(
          {construct,
           region.within,
           loss,
           {fmt::format("One thread of {} runs it inside {}, and the others wait for {} in all.",
                        region.work.size(), place->name, readable_duration(loss.thread_ns))},
           "Share its work among the threads, or give the others something to do before the next "
           "barrier."});
    }
  }
  return suspects;
}

}  // namespace

extern const Kind serial_section = {"Serial section", find_serial_sections};

}  // namespace furrow::analysis::kinds
