// One thread works, or a small team, while the rest of the thread pool has nothing to do.
#include <fmt/core.h>

#include <set>

#include "analysis/diagnose/findings/findings.h"
#include "base/units.h"

namespace furrow::analysis::kinds {
namespace {

enum class Stretch : uint8_t { kRange, kBetweenTeams, kBefore, kAfter, kSmallTeam };

// The longest of the processes that start within the interval, if together they fill most of it.
// The trace does not say whose child a process is.
const trace::Process* process_during(const Interval& interval, const trace::Trace& trace) {
  if (interval.thread == nullptr) return nullptr;
  const trace::Process& parent = *interval.thread->process;
  const trace::Process* longest = nullptr;
  std::vector<trace::Window> lives;
  for (const trace::Process& other : trace.processes) {
    if (other.stream != parent.stream || other.pid == parent.pid ||
        other.rank.number != parent.rank.number || other.start_ns < interval.start_ns ||
        other.start_ns >= interval.end_ns) {
      continue;
    }
    lives.push_back({other.start_ns, std::min(other.end_ns, interval.end_ns)});
    if (longest == nullptr || lives.back().length() > longest->end_ns - longest->start_ns)
      longest = &other;
  }
  return 2 * union_of(std::move(lives)) >= interval.end_ns - interval.start_ns ? longest : nullptr;
}

bool is_no_serial_work(ThreadState state) {
  return is_holdup(state) || state == ThreadState::kChild;
}

bool is_serial_work(ThreadState state) {
  return state != ThreadState::kSpinning && !is_no_serial_work(state);
}

bool is_running(ThreadState state) { return state == ThreadState::kRunning; }

// Takes out the waiting for a thread that was itself held up, or that waited for a child, and names
// what it did in the rest of its `wall_ns`. Returns whether the samples tell what that was.
bool add_profile(Candidate& candidate, const Profile& profile, uint64_t wall_ns) {
  const Profile no_work = profile.only(is_no_serial_work);
  const uint64_t ns =
      rounded(real(candidate.loss.thread_ns) * std::min(ratio(no_work.ns(), wall_ns), 1.0));
  candidate.loss.thread_ns -= ns;
  candidate.held_up = no_work.scaled_to(ns);
  if (no_work.ns() > wall_ns / 20) {
    candidate.evidence.push_back(fmt::format(
        "For {} of that the thread waits for a child, I/O, a lock or a CPU, which is not counted "
        "here.",
        readable_duration(std::min(no_work.ns(), wall_ns))));
  }
  const Profile work = profile.only(is_serial_work);
  const bool computes = 2 * work.ns(is_running) >= work.ns();
  name_culprit(candidate, culprit_in(work),
               computes ? "The one thread computes," : "The one thread sleeps or waits,");
  if (!candidate.culprit) return false;
  candidate.advice = fmt::format(
      fmt::runtime(computes
                       ? "Run {} in parallel, make it shorter, or overlap it with parallel work."
                       : "Have {} wait less, or overlap its wait with parallel work."),
      candidate.culprit.function);
  return true;
}

// Outside parallel regions, no runtime says whether the thread works.
void add_doubt(Candidate& candidate, bool is_range, bool is_sampled, const trace::Trace& trace) {
  if (is_range && is_api_call(candidate.name->role)) {
    candidate.doubt =
        "This is a call to a device's runtime, so the thread may wait for the device.";
    candidate.advice = "Give the threads work while the device runs, or make this call less often.";
  } else if (is_sampled) {
    return;
  } else if (const trace::Process* child = process_during(candidate.loss.worst, trace)) {
    candidate.doubt = fmt::format(
        "Process {} ({}) starts and runs meanwhile, so this thread probably waits for it.",
        child->pid, child->name());
    candidate.advice = fmt::format(
        "Go on with the work while that process runs, or make it shorter; `furrow summary --pid "
        "{}` shows what it does.",
        child->pid);
  } else {
    candidate.doubt =
        "The trace does not show whether the thread computes here, or waits for a file, a mutex or "
        "another process. If it waits, more threads will not help.";
  }
}

// Gathers what the primary threads of all pools did alone.
class SerialTime {
 public:
  void add_primary(const ThreadAccount& primary) {
    const std::set<const RangeName*> around_teams = ranges_around_teams(primary);
    for (const auto& [key, serial] : primary.serial) {
      const Role role = serial.name->role;
      if (role == Role::kTeam || role == Role::kOverhead || is_mpi(role)) continue;
      if (around_teams.contains(serial.name)) {
        Loss own = serial.total;
        own.thread_ns = serial.self_ns;
        add(Stretch::kBetweenTeams, serial.name, serial.parent, own, 1, primary);
      } else if (serial.parent == nullptr || around_teams.contains(serial.parent)) {
        add(Stretch::kRange, serial.name, serial.parent, serial.total, 1, primary);
      }
    }
    for (const auto& [between, gap] : primary.gaps) {
      const auto [last, next] = between;
      add(next != nullptr ? Stretch::kBefore : Stretch::kAfter, next != nullptr ? next : last, last,
          gap, 1, primary);
    }
    for (const auto& [team, time] : primary.teams)
      add(Stretch::kSmallTeam, team.first, nullptr, time, team.second, primary);
  }

  void list(const Accounts& accounts, std::vector<Candidate>& candidates) const {
    for (const auto& [key, entry] : entries_) {
      Candidate& candidate = candidates.emplace_back(candidate_of(key.first, key.second, entry));
      if (key.first != Stretch::kSmallTeam) {
        const bool is_sampled = add_profile(candidate, entry.profile, entry.wall_ns);
        add_doubt(candidate, key.first == Stretch::kRange, is_sampled, *accounts.trace);
        continue;
      }
      candidate.culprit = function_of(*key.second);
      if (accounts.has_nested_teams)
        candidate.doubt = "Nested regions may keep more threads busy here than are counted.";
    }
  }

 private:
  struct Entry {
    Loss idle;
    uint64_t wall_ns = 0;
    uint64_t working = 0;
    uint64_t pool_size = 0;
    ByName<uint64_t> neighbours;  // the ranges around it or, for a gap, before it
    Profile profile;
  };

  static std::set<const RangeName*> ranges_around_teams(const ThreadAccount& primary) {
    auto pending =
        list_of<const RangeName*>(primary.teams, [](const auto& team) { return team.first.first; });
    std::set<const RangeName*> around_teams;
    while (!pending.empty()) {
      const RangeName* name = pending.back();
      pending.pop_back();
      if (name == nullptr || !around_teams.insert(name).second) continue;
      for (auto use = primary.serial.lower_bound({name, nullptr});
           use != primary.serial.end() && use->first.first == name; ++use) {
        pending.push_back(use->first.second);
      }
    }
    return around_teams;
  }

  void add(Stretch stretch, const RangeName* name, const RangeName* neighbour, const Loss& time,
           uint64_t working, const ThreadAccount& primary) {
    if (working >= primary.pool_size() || time.thread_ns == 0) return;
    Entry& entry = entries_[{stretch, name}];
    // A profile is of all that a thread did under one name.
    if (profiled_.insert({&primary, stretch, name}).second) {
      if (stretch == Stretch::kRange) entry.profile.merge(primary.profile_of(name, Part::kWhole));
      if (stretch == Stretch::kBetweenTeams)
        entry.profile.merge(primary.profile_of(name, Part::kSelf));
      if (stretch == Stretch::kBefore) entry.profile.merge(primary.profile_of(name, Part::kBefore));
      if (stretch == Stretch::kAfter)
        entry.profile.merge(primary.profile_of(nullptr, Part::kBefore));
    }
    entry.idle.merge(time.times(primary.pool_size() - working));
    entry.wall_ns += time.thread_ns;
    entry.working = std::max(entry.working, working);
    entry.pool_size = std::max(entry.pool_size, primary.pool_size());
    entry.neighbours[neighbour] += time.thread_ns;
  }

  static Candidate candidate_of(Stretch stretch, const RangeName* name, const Entry& entry) {
    const RangeName* neighbour = heaviest(entry.neighbours, std::identity())->first;
    const std::string idle =
        fmt::format("{} of {} threads {} nothing to do", entry.pool_size - entry.working,
                    entry.pool_size, entry.pool_size - entry.working == 1 ? "has" : "have");
    const std::string time = readable_duration(entry.wall_ns);
    const std::string times = counted(std::max<uint64_t>(entry.idle.count, 1), "time");
    Candidate candidate{
        name,
        neighbour,
        entry.idle,
        {},
        "If it computes, run it in parallel. Otherwise make it shorter, or overlap it "
        "with parallel work."};
    switch (stretch) {
      case Stretch::kRange:
        candidate.evidence = {
            fmt::format("It runs {} for {} in all, while {}.", times, time, idle)};
        break;
      case Stretch::kBetweenTeams:
        candidate.evidence = {fmt::format(
            "It spends {} outside its parallel regions and inner ranges, while {}.", time, idle)};
        candidate.advice =
            "Put ranges around its serial parts to see which is long, and run that one in "
            "parallel.";
        break;
      case Stretch::kSmallTeam:
        candidate.evidence = {fmt::format("It runs {} on fewer threads, for {} in all, while {}.",
                                          times, time, idle)};
        candidate.advice =
            "Let it use all threads, if its `num_threads` or `if` clause no longer fits the work.";
        break;
      case Stretch::kBefore:
      case Stretch::kAfter:
        candidate.within = nullptr;
        candidate.where = name == nullptr
                              ? "outside all ranges"
                              : (stretch == Stretch::kBefore ? "before " : "after ") + name->text;
        candidate.evidence = {fmt::format(
            "Code outside all ranges runs here {} for {} in all, while {}.", times, time, idle)};
        if (stretch == Stretch::kBefore) {
          candidate.evidence.push_back(
              neighbour == nullptr ? "Most of that is the program's start."
                                   : fmt::format("Most of it follows {}.", neighbour->text));
        }
        candidate.advice =
            "Put a range around the code that lies there to name it. If it computes, run it in "
            "parallel; otherwise make it shorter.";
    }
    return candidate;
  }

  std::map<std::pair<Stretch, const RangeName*>, Entry> entries_;
  std::set<std::tuple<const ThreadAccount*, Stretch, const RangeName*>> profiled_;
};

// A framework chooses how its operators use threads, and what precedes the steps is start-up. So of
// a training loop, only the program's own code between the operators is judged.
Candidate outside_operators(const TrainingAccount& training) {
  const Profile& profile = training.outside_profile;
  Candidate candidate{nullptr, nullptr, training.outside_operators,
                      {},      "",      "between the operators of the steps"};
  candidate.evidence = {
      "The loop's thread is in no operator, and the other threads have nothing to do."};
  add_profile(candidate, profile, profile.ns());
  candidate.advice = fmt::format(
      "Make {} shorter or less frequent. If it makes batches, leave that to a DataLoader's "
      "workers.",
      candidate.culprit ? candidate.culprit.text() : "that code");
  return candidate;
}

std::vector<Candidate> find_serial_sections(const Accounts& accounts) {
  SerialTime serial;
  const std::set<size_t>& loops = accounts.training.loops;
  for (const auto& [thread, account] : accounts.threads) {
    if (account.pool_size() > 1 && !loops.contains(thread->process->index))
      serial.add_primary(account);
  }
  for (const auto& [pool_size, account] : accounts.rank_primaries) {
    if (loops.empty()) serial.add_primary(account);
  }
  std::vector<Candidate> candidates;
  if (!loops.empty()) candidates.push_back(outside_operators(accounts.training));
  serial.list(accounts, candidates);

  for (const auto& [name, region] : accounts.regions) {
    if (region.is_tiny()) continue;
    for (const auto& [construct, loss] : region.alone) {
      candidates.push_back(
          {construct,
           region.within,
           loss,
           {fmt::format("One thread of {} runs it inside {}, and the others wait for {} in all.",
                        region.work.size(), name->text, readable_duration(loss.thread_ns))},
           "Share its work among the threads, or give the others something to do before the next "
           "barrier."});
      const Profile profile = accounts.profile_of(construct);
      add_profile(candidates.back(), profile, profile.ns());
    }
  }
  return candidates;
}

}  // namespace

extern const Kind serial_section = {"Serial section", find_serial_sections};

}  // namespace furrow::analysis::kinds
