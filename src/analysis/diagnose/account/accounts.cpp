#include "analysis/diagnose/account/accounts.h"

#include <set>

namespace furrow::analysis {
namespace {

// Ranks come to MPI_Init at any time, leave it together, and do the reverse at MPI_Finalize.
std::map<size_t, JobTime> time_jobs(const std::map<size_t, RankAccount>& ranks) {
  struct Parts {
    uint64_t before_ns = 0;
    BoundaryCall between;
    uint64_t after_ns = 0;
  };
  std::map<size_t, Parts> parts;
  std::map<size_t, JobTime> times;
  for (const auto& [index, rank] : ranks) {
    const BoundaryCall start =
        rank.start.is_seen() ? rank.start : BoundaryCall{rank.life.from_ns, rank.life.from_ns};
    const BoundaryCall end =
        rank.end.is_seen() ? rank.end : BoundaryCall{rank.life.to_ns, rank.life.to_ns};
    Parts& part = parts[rank.job];
    part.before_ns = std::max(part.before_ns, rank.life.clamp(start.from_ns) - rank.life.from_ns);
    part.between.merge({start.to_ns, std::max(start.to_ns, end.from_ns)});
    part.after_ns = std::max(part.after_ns, rank.life.to_ns - rank.life.clamp(end.to_ns));
    JobTime& time = times[rank.job];
    time = {part.between.from_ns,
            std::max({time.ns, part.before_ns + part.between.length() + part.after_ns,
                      rank.outside_ns()}),
            time.ranks + 1, time.threads + rank.pool_size};
  }
  return times;
}

// A process could have used all its devices for as long as it used any. One that hardly computes
// does not count, since libraries touch devices that the program has no use for.
void set_duties(std::map<std::pair<size_t, int32_t>, DeviceAccount>& devices) {
  constexpr uint64_t kLeastPart = 20;  // of the busiest
  std::map<size_t, uint64_t> most_ns;  // by process, as is the next
  std::map<size_t, trace::Window> duties;
  for (const auto& [id, device] : devices)
    most_ns[id.first] = std::max(most_ns[id.first], device.computing_ns);
  const auto shares_work = [&](size_t process, const DeviceAccount& device) {
    return device.computing_ns > most_ns[process] / kLeastPart;
  };
  for (const auto& [id, device] : devices) {
    if (!shares_work(id.first, device)) continue;
    trace::Window& duty = duties.try_emplace(id.first, device.life).first->second;
    duty = {std::min(duty.from_ns, device.life.from_ns), std::max(duty.to_ns, device.life.to_ns)};
  }
  for (auto& [id, device] : devices)
    device.on_duty = shares_work(id.first, device) ? duties.at(id.first) : device.life;
}

Capacity capacity_of_sampled(const trace::Trace& trace) {
  std::set<uint32_t> ranks;
  for (const trace::Process& process : trace.sampled_processes) {
    if (process.rank.is_known() && process.has_thread_in(trace.filter))
      ranks.insert(process.rank.number);
  }
  const uint64_t count = std::max<uint64_t>(ranks.size(), 1);
  return {count * trace.period().length(), real(count)};
}

}  // namespace

void Lateness::merge(const Lateness& other) {
  loss.merge(other.loss);
  by_member.merge(other.by_member);
  of_all.merge(other.of_all);
  of_last.merge(other.of_last);
  own_ns.merge(other.own_ns);
  held_up.merge(other.held_up);
}

void Contention::merge(const Contention& other) {
  waits.merge(other.waits);
  knock_on_ns += other.knock_on_ns;
}

void RegionAccount::merge(const RegionAccount& other) {
  if (within == nullptr) within = other.within;
  count += other.count;
  total_ns += other.total_ns;
  capacity_ns += other.capacity_ns;
  barriers += other.barriers;
  tasks += other.tasks;
  task_ns += other.task_ns;
  work.merge(other.work);
  overhead.merge(other.overhead);
  merge_each(lateness, other.lateness);
  merge_each(alone, other.alone);
  merge_each(locks, other.locks);
  merge_each(late_in, other.late_in);
  woken_ready_ns += other.woken_ready_ns;
  behind_ready_ns += other.behind_ready_ns;
}

uint64_t RegionAccount::grain_ns() const {
  if (is_grain_a_task()) return task_ns / tasks;
  return work.max() / std::max({barriers, count, uint64_t{1}});
}

void SerialAccount::merge(const SerialAccount& other) {
  name = other.name;
  parent = other.parent;
  total.merge(other.total);
  self_ns += other.self_ns;
}

void ThreadAccount::merge(ThreadAccount& later) {
  life = {std::min(life.from_ns, later.life.from_ns), std::max(life.to_ns, later.life.to_ns)};
  covered_ns += later.covered_ns;
  merge_each(serial, later.serial);
  merge_each(gaps, later.gaps);
  merge_each(profiles, later.profiles);
  work.merge(later.work);
  merge_each(teams, later.teams);
  annotations += later.annotations;
  callbacks += later.callbacks;
  held_up_ns += later.held_up_ns;
}

const Profile& ThreadAccount::profile_of(const RangeName* name, Part part) const {
  static const Profile kNone;
  const auto found = profiles.find({name, part});
  return found == profiles.end() ? kNone : found->second;
}

uint64_t ThreadAccount::judged_ns() const {
  return covered_ns + sum_of(gaps, [](const auto& gap) { return gap.second.thread_ns; });
}

bool ThreadAccount::has_only_functions() const {
  return !serial.empty() && std::ranges::all_of(serial, [](const auto& entry) {
    return entry.second.name->role == Role::kFunction;
  });
}

ByMember ThreadAccount::work_of_pool(uint64_t time_ns) const {
  for (const auto& [team, time] : teams) time_ns = saturating_sub(time_ns, time.thread_ns);
  ByMember all = work;
  all.add(0, time_ns);
  return all;
}

std::map<NamePair, WorkAccount> Accounts::work_of_all_devices() const {
  std::map<NamePair, WorkAccount> work;
  for (const auto& [id, device] : devices) merge_each(work, device.work);
  return work;
}

Profile Accounts::profile_of(const RangeName* name, Part part) const {
  Profile profile;
  for (const auto& [thread, account] : threads) profile.merge(account.profile_of(name, part));
  return profile;
}

bool Accounts::stands_for_rank(const trace::Thread& thread) const {
  const auto rank = job.ranks.find(thread.process->index);
  return rank != job.ranks.end() && rank->second.main_thread == &thread;
}

void Accounts::merge(Accounts& later) {
  merge_each(devices, later.devices);
  merge_each(threads, later.threads);
  merge_each(rank_primaries, later.rank_primaries);
  for (auto& [thread, by_name] : later.periods) merge_each(periods[thread], by_name);
  merge_each(marked_steps, later.marked_steps);
  if (later.step && (!step || later.step->beats(*step))) step = std::move(later.step);
  job.merge(later.job);
  merge_each(regions, later.regions);
  has_nested_teams |= later.has_nested_teams;
  samples.merge(later.samples);
  training.merge(later.training);
}

void Accounts::settle(const trace::Trace& of) {
  trace = &of;
  const trace::Window period = of.period();
  std::erase_if(devices, [](const auto& entry) { return entry.second.life.to_ns == 0; });
  set_duties(devices);
  std::vector<trace::Window> device_lives;
  uint64_t devices_ns = 0;
  for (const auto& [id, device] : devices)
    devices_ns += device_lives.emplace_back(device.on_duty).length();
  // Of the whole run, or a few kernels in a long program would make a large finding.
  device_capacity.mean_count = std::max(ratio(devices_ns, union_of(std::move(device_lives))), 1.0);
  device_capacity.ns = static_cast<uint64_t>(device_capacity.mean_count * real(period.length()));
  std::erase_if(regions, [](const auto& entry) { return entry.second.capacity_ns == 0; });
  std::vector<trace::Window> lives;
  uint64_t threads_ns = 0;

  // A job in which no rank calls MPI is judged as separate processes.
  std::set<size_t> jobs;
  std::set<std::pair<size_t, uint32_t>> taken;  // a data loader's workers have their rank's number
  const auto place_of = [](const RankAccount& rank) {
    return std::pair(rank.job, rank.main_thread->process->rank.number);
  };
  for (const auto& [index, rank] : job.ranks) {
    if (!rank.communicates) continue;
    jobs.insert(rank.job);
    taken.insert(place_of(rank));
  }
  std::erase_if(job.ranks, [&](const auto& entry) {
    const RankAccount& rank = entry.second;
    return !jobs.contains(rank.job) || (!rank.communicates && taken.contains(place_of(rank)));
  });
  job_times = time_jobs(job.ranks);
  uint64_t jobs_ns = 0;
  for (const auto& [number, time] : job_times) {
    jobs_ns += time.ns;
    rank_capacity.ns += time.ranks * time.ns;
    thread_capacity.ns += time.threads * time.ns;
    threads_ns += time.threads * time.ns;
    lives.push_back({time.from_ns, time.from_ns + time.ns});
  }
  rank_capacity.mean_count = std::max(ratio(rank_capacity.ns, jobs_ns), 1.0);
  sampled_capacity = job_times.empty() ? capacity_of_sampled(of) : rank_capacity;

  for (const auto& [thread, account] : threads) {
    if (account.pool_size() == 0 || stands_for_rank(*thread)) continue;
    thread_capacity.ns += account.pool_size() * account.judged_ns();
    threads_ns += account.pool_size() * account.life.length();
    lives.push_back(account.life);
  }
  thread_capacity.mean_count = std::max(ratio(threads_ns, union_of(std::move(lives))), 1.0);
}

}  // namespace furrow::analysis
