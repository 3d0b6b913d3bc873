#include "analysis/diff/device_change.h"

#include <algorithm>
#include <map>

namespace furrow::analysis::diff {
namespace {

// The row that work belongs in, and the name that it has in its own trace.
struct RowName {
  std::string common;
  std::string own;
};

RowName by_operator(const DeviceTime::Key& key) { return {without_vendor(key.called), key.called}; }
RowName by_kind(const DeviceTime::Key& key) {
  return {std::string(key.kind), std::string(key.kind)};
}
RowName all_in_one(const DeviceTime::Key& /*key*/) { return {}; }

uint64_t device_ns_of(const Run& run, Work DeviceTime::Sums::* part) {
  return sum_of(run.device.work, [part](const auto& each) { return (each.second.*part).ns; });
}

// A trace with steps and no launches says nothing of which work is theirs.
Work DeviceTime::Sums::* counted_part(const Run& run, bool is_per_step) {
  const bool has_launches = is_per_step && device_ns_of(run, &DeviceTime::Sums::of_steps) != 0;
  return has_launches ? &DeviceTime::Sums::of_steps : &DeviceTime::Sums::all;
}

std::map<std::string, uint64_t> time_by_operator(const Profile& side) {
  std::map<std::string, uint64_t> times;
  for (const auto& [key, sums] : side.runs[0].device.work) {
    if (!key.called.empty()) times[without_vendor(key.called)] += sums.all.ns;
  }
  return times;
}

class DeviceComparer {
 public:
  DeviceComparer(const Profile& before, const Profile& after, bool is_per_step)
      : sides_{&before, &after}, is_per_step_(is_per_step) {}

  // A change matters from `least_ns` on.
  [[nodiscard]] std::vector<WorkChange> rows(RowName (*name_of)(const DeviceTime::Key&),
                                             double least_ns) const {
    std::map<std::string, Gathered> gathered;
    for (size_t side = 0; side < sides_.size(); ++side) {
      for (size_t at = 0; at < sides_[side]->runs.size(); ++at) gather(side, at, name_of, gathered);
    }
    std::vector<WorkChange> rows;
    rows.reserve(gathered.size());
    for (auto& [name, each] : gathered) rows.push_back(judge(name, std::move(each), least_ns));
    std::ranges::stable_sort(rows, std::greater(), [](const WorkChange& row) {
      return std::pair(row.matters ? std::abs(row.time.ns()) : 0,
                       std::max(row.sides[0].ns, row.sides[1].ns));
    });
    return rows;
  }

 private:
  struct Gathered {
    WorkChange row;
    std::array<std::vector<double>, 2> ns_of_runs;
  };

  void gather(size_t side, size_t at, RowName (*name_of)(const DeviceTime::Key&),
              std::map<std::string, Gathered>& gathered) const {
    const Run& run = sides_[side]->runs[at];
    const auto part = counted_part(run, is_per_step_);
    const double steps = is_per_step_ ? real(run.steps.count) : 1;
    for (const auto& [key, sums] : run.device.work) {
      const Work& work = sums.*part;
      if (work.count == 0) continue;
      RowName name = name_of(key);
      Gathered& each = gathered[name.common];
      for (size_t which = 0; which < sides_.size(); ++which)
        each.ns_of_runs[which].resize(sides_[which]->runs.size());
      each.ns_of_runs[side][at] += real(work.ns) / steps;
      each.row.sides[side].count += sides_[side]->per_run(work.count) / steps;
      each.row.sides[side].names.insert(std::move(name.own));
    }
  }

  static WorkChange judge(const std::string& common_name, Gathered each, double least_ns) {
    WorkChange& row = each.row;
    auto& [old, now] = row.sides;
    old.ns = mean_of(each.ns_of_runs[0]);
    now.ns = mean_of(each.ns_of_runs[1]);
    std::set<std::string> names = old.names;
    names.insert(now.names.begin(), now.names.end());
    row.name = names.size() == 1 ? *names.begin() : common_name;
    row.time = change_of_runs(each.ns_of_runs[0], each.ns_of_runs[1], kRunToRun * old.ns);
    row.matters = row.time.is_beyond_noise() && std::abs(row.time.ns()) >= least_ns;
    if (row.matters) row.verdict = row.time.direction();
    if (old.names.empty()) row.verdict = Verdict::kAdded;
    if (now.names.empty()) row.verdict = Verdict::kRemoved;
    return std::move(row);
  }

  std::array<const Profile*, 2> sides_;
  bool is_per_step_;
};

}  // namespace

std::optional<DeviceChange> compare_device_time(const Profile& before, const Profile& after,
                                                bool is_per_step) {
  const DeviceComparer comparer(before, after, is_per_step);
  std::vector<WorkChange> all = comparer.rows(all_in_one, 0);
  if (all.empty() || all[0].sides[0].names.empty() || all[0].sides[1].names.empty())
    return std::nullopt;
  DeviceChange change{is_per_step, std::move(all[0])};
  const auto left_out_ns = [&](const Profile& side) {
    return side.per_run(sum_of(side.runs, [&](const Run& run) {
      return device_ns_of(run, &DeviceTime::Sums::all) -
             device_ns_of(run, counted_part(run, is_per_step));
    }));
  };
  change.left_out_ns = {left_out_ns(before), left_out_ns(after)};
  const double least_ns =
      kLeastShareOfRun * std::min(change.all.sides[0].ns, change.all.sides[1].ns);
  if (share_of_common_operators(before, after))
    change.operators = comparer.rows(by_operator, least_ns);
  change.kinds = comparer.rows(by_kind, least_ns);
  return change;
}

std::optional<double> share_of_common_operators(const Profile& one, const Profile& other) {
  const std::map<std::string, uint64_t> ours = time_by_operator(one);
  const std::map<std::string, uint64_t> theirs = time_by_operator(other);
  if (ours.empty() || theirs.empty()) return std::nullopt;
  const auto common_ns = [&](const auto& each) {
    return theirs.contains(each.first) ? each.second : 0;
  };
  return ratio(sum_of(ours, common_ns), sum_of_values(ours));
}

}  // namespace furrow::analysis::diff
