#include "analysis/diagnose/samples/range_profiler.h"

namespace furrow::analysis {

void RangeProfiler::next_chunk(const trace::Thread& thread) {
  const auto [entry, is_new] = threads_.try_emplace(&thread);
  current_ = &entry->second;
  if (is_new)
    *current_ = {&samples_.of(thread.tid), &accounts_.threads[&thread],
                 plan_.lives[thread.index].from_ns};
}

const RangeName* RangeProfiler::name_of(const trace::Label& label) {
  const bool is_overflow =
      is_plain(label.role()) && current_->account->profiles.size() >= 3 * RangeNames::kMost;
  return is_overflow ? &plan_.names.overflow(label) : &plan_.names[label];
}

void RangeProfiler::add_gap(trace::Window gap, const RangeName* next) {
  // A pool's other threads have nothing to do there, and a rank is not judged before it starts.
  if (next != nullptr && is_any_of(next->role, Role::kMember, Role::kJobStart)) return;
  const Profile profile = current_->instants->profile_of(gap);
  if (profile.entries.empty()) return;
  current_->account->profiles[{next, Part::kBefore}].merge(profile);
  for (const Instants::Instant& instant : current_->instants->in(gap)) add_outside_mpi(instant);
}

void RangeProfiler::add_outside_mpi(const Instants::Instant& instant) {
  auto& profiles = current_->account->profiles;
  profiles[{nullptr, Part::kOutsideMpi}].add(instant.key, instant.ns);
  if (!plan_.job_index.jobs().empty())
    profiles[{nullptr, Part::kByWorker}].add({instant.key.first, instant.worker}, instant.ns);
}

// Inner ranges end first, and have claimed their instants.
void RangeProfiler::add_range(const trace::Label& label, trace::Window time) {
  const Role role = label.role();
  const bool is_named =
      is_plain(role) || is_mpi(role) || is_any_of(role, Role::kTeam, Role::kAlone, Role::kLockWait);
  if (!is_named) return;
  const RangeName* name = name_of(label);
  auto& profiles = current_->account->profiles;
  Profile& whole = profiles[{name, Part::kWhole}];
  Profile& self = profiles[{name, Part::kSelf}];
  for (Instants::Instant& instant : current_->instants->in(time)) {
    if (instant.claimed_by != name) whole.add(instant.key, instant.ns);
    if (std::exchange(instant.claimed_by, name) != nullptr) continue;
    self.add(instant.key, instant.ns);
    if (!is_mpi(role)) add_outside_mpi(instant);
  }
}

Accounts& RangeProfiler::close() {
  for (auto& [thread, state] : threads_) {
    current_ = &state;
    add_gap({state.idle_since_ns, plan_.lives[thread->index].to_ns}, nullptr);
  }
  return accounts_;
}

}  // namespace furrow::analysis
