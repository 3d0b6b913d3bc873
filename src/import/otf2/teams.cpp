#include "import/otf2/teams.h"

#include "import/limits.h"

namespace furrow::import::otf2 {

bool Teams::take(const Record& event) {
  if (forks_.size() + teams_.size() + holds_.size() >= kMostOpenPairs) return false;
  const bool is_openmp = event[0] == OTF2_PARADIGM_OPENMP;
  switch (event.kind) {
    case Kind::kThreadFork:
      if (is_openmp) forks_.push_back({at_.time, at_.nesting(0), {0, event[1]}});
      return is_openmp;
    case Kind::kThreadJoin:
      if (is_openmp && !forks_.empty()) join(at_.time);
      return is_openmp;
    case Kind::kThreadTeamBegin: begin_team(event[0]); return true;
    case Kind::kThreadTeamEnd:
      if (!teams_.empty()) end_team(at_.time);
      return true;
    case Kind::kThreadAcquireLock:
      if (is_openmp) acquire(event[1]);
      return is_openmp;
    case Kind::kThreadReleaseLock:
      if (const auto held = holds_.find(event[1]); is_openmp && held != holds_.end())
        release(event[1], holds_.extract(held).mapped(), at_.time);
      return is_openmp;
    default: return false;
  }
}

void Teams::begin_team(uint64_t comm) {
  auto known = memberships_.find(comm);
  if (const Group* group = at_.definitions.group_of(comm);
      known == memberships_.end() && group != nullptr) {
    const std::span all = at_.definitions.participants(group->paradigm);
    const auto own = std::ranges::find_if(group->members, [&](uint64_t member) {
      return member < all.size() && all[member] == at_.location;
    });
    const auto number = static_cast<uint64_t>(own - group->members.begin());
    if (own != group->members.end() || group->type == OTF2_GROUP_TYPE_COMM_SELF)
      known =
          memberships_.emplace(comm, Membership{number, std::max<size_t>(group->members.size(), 1)})
              .first;
  }
  Open& team = teams_.emplace_back(Open{at_.time, at_.nesting(1), {}});
  if (known == memberships_.end()) return at_.count_undefined();
  auto& [number, size, runs] = known->second;
  // A group of type COMM_SELF stands for any thread's team of one.
  const uint64_t owner = size == 1 ? ~uint64_t{at_.thread().number} : comm;
  team.args = {owner << 32 | static_cast<uint32_t>(++runs), number, size};
  if (!forks_.empty() && forks_.back().args[0] == 0) forks_.back().args[0] = team.args[0];
}

// Its parallel region stands for the thread's part, if it has one.
void Teams::end_team(Time end) {
  const Open team = teams_.back();
  teams_.pop_back();
  if (team.args[0] == 0 || team.region != nullptr) return;
  at_.recording.range(at_.thread(), regions_.as(construct("implicit_task"), nullptr).label,
                      team.start, end, team.args, team.nesting);
}

void Teams::join(Time end) {
  const Open fork = forks_.back();
  forks_.pop_back();
  if (fork.args[0] == 0) return;
  at_.recording.range(at_.thread(), regions_.as(construct("parallel"), fork.region).label,
                      fork.start, end, fork.args, fork.nesting);
}

void Teams::enter(Visit& visit) {
  if (visit.region->role == OTF2_REGION_ROLE_PARALLEL) {
    if (teams_.empty() || teams_.back().args[0] == 0 || teams_.back().region != nullptr) return;
    Open& team = teams_.back();
    team.region = visit.region;
    if (!forks_.empty() && forks_.back().args[0] == team.args[0])
      forks_.back().region = team.region;
    visit.label = regions_.as(construct("implicit_task"), visit.region).label;
    visit.role = Role::kMember;
    visit.args = team.args;
    return;
  }
  if (!is_any_of(visit.role, Role::kLockWait, Role::kLockHeld)) return;
  // Until an event names the lock, its construct does.
  constexpr uint64_t kFirstUnnamedLock = uint64_t{1} << 32;
  visit.args[0] = kFirstUnnamedLock + visit.region->name;
  if (visit.role != Role::kLockHeld || at_.open.empty()) return;
  Visit& around = at_.open.back();
  if (around.role != Role::kLockWait || around.label == LabelId{}) return;
  visit.args = around.args;
  at_.recording.range(at_.thread(), std::exchange(around.label, {}), around.start, at_.time,
                      around.args, {at_.nesting(0).depth - 1});
}

void Teams::acquire(uint64_t lock) {
  Visit* call = at_.open.empty() ? nullptr : &at_.open.back();
  if (call != nullptr && is_any_of(call->role, Role::kLockWait, Role::kLockHeld)) {
    call->args[0] = lock;
    return;
  }
  if (call != nullptr && call->region->paradigm == OTF2_PARADIGM_OPENMP &&
      call->region->role == OTF2_REGION_ROLE_WRAPPER) {
    call->label = regions_.as(construct("mutex_acquire", "lock"), call->region).label;
    call->args[0] = lock;
  }
  holds_.emplace(lock, Hold{at_.time, call == nullptr ? nullptr : call->region});
}

void Teams::release(uint64_t lock, const Hold& hold, Time end) {
  at_.recording.span(at_.thread(),
                     regions_.as(construct("mutex_acquired", "lock"), hold.region).label,
                     hold.start, end, {&lock, 1});
}

void Teams::end_location() {
  while (!teams_.empty()) end_team(kNoEnd);
  while (!forks_.empty()) join(kNoEnd);
  for (const auto& [lock, hold] : std::exchange(holds_, {})) release(lock, hold, kNoEnd);
  memberships_.clear();
}

}  // namespace furrow::import::otf2
