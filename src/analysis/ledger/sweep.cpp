#include "analysis/ledger/sweep.h"

#include <algorithm>
#include <cmath>

namespace furrow::analysis {
namespace {

bool is_busy(Activity activity) {
  return activity == Activity::kWorking || activity == Activity::kAlone ||
         activity == Activity::kAtLock || activity == Activity::kInMpi;
}

// At one instant, threads come to a barrier before any passes it.
uint64_t order_of(const Change& change) {
  return 2 * change.ns + (change.type == Change::Type::kPassed ? 1 : 0);
}

// A lane's next change. The greatest is the earliest.
struct Head {
  uint64_t order;
  size_t lane;

  bool operator<(const Head& other) const {
    return order != other.order ? order > other.order : lane > other.lane;
  }
};

// Half the work of std::push_heap followed by std::pop_heap. `head` must be less than the top.
Head exchange_top(std::vector<Head>& heap, Head head) {
  const Head top = heap.front();
  size_t at = 0;
  for (size_t child = 1; child < heap.size(); child = 2 * at + 1) {
    if (child + 1 < heap.size() && heap[child] < heap[child + 1]) ++child;
    if (heap[child] < head) break;
    heap[std::exchange(at, child)] = heap[child];
  }
  heap[at] = head;
  return top;
}

}  // namespace

void Sweep::advance_to(uint64_t ns) {
  const uint64_t limit = 2 * std::min(ns, trace::Window::kForever / 2);
  std::vector<Head> heads;
  heads.reserve(waiting_.size());
  for (const Lane* lane : waiting_)
    heads.push_back({order_of(lane->changes_[lane->next_]), heads.size()});
  std::make_heap(heads.begin(), heads.end());

  while (!heads.empty() && heads.front().order < limit) {
    std::pop_heap(heads.begin(), heads.end());
    Head head = heads.back();
    heads.pop_back();
    while (head.order < limit) {
      Lane& lane = *waiting_[head.lane];
      apply(lane, lane.changes_[lane.next_++]);
      if (lane.next_ == lane.changes_.size()) break;
      head.order = order_of(lane.changes_[lane.next_]);
      if (!heads.empty() && head.order > heads.front().order) head = exchange_top(heads, head);
    }
  }

  std::erase_if(waiting_, [](Lane* lane) {
    if (2 * lane->next_ < lane->changes_.size()) return false;
    const auto done = static_cast<ptrdiff_t>(std::exchange(lane->next_, 0));
    lane->changes_.erase(lane->changes_.begin(), lane->changes_.begin() + done);
    return lane->changes_.empty();
  });
}

[[gnu::flatten]] void Sweep::apply(Lane& lane, const Change& change) {
  using enum Change::Type;
  uint64_t now = window_.clamp(change.ns);
  if (lane.team_ != nullptr) {
    now = std::max(now, lane.team_->now_ns);  // only a damaged trace goes back
    pass_time(*lane.team_, now);
    end_activity(lane, now);
  }
  if (change.type == kLead || change.type == kJoin) enter(lane, change, now);
  if (lane.team_ == nullptr) return;

  if (change.type == kPassed) pass_barrier(lane, now);
  if (RegionAccount* region = lane.team_->region; change.type == kTaskDone && region != nullptr) {
    ++region->tasks;
    region->task_ns += change.value;
  }
  if (change.activity != Activity::kOutside) return begin_activity(lane, change, now);
  if (lane.team_->leader != &lane) return leave(lane, now);
  if (change.type != kSetAside) ++lane.team_->region->count;
  close(*lane.team_, now);
}

void Sweep::finish() {
  advance_to(trace::Window::kForever);
  while (!running_.empty()) close(*running_.back(), window_.to_ns);
}

void Sweep::enter(Lane& lane, const Change& change, uint64_t now) {
  if (lane.team_ != nullptr && lane.team_->id != change.value) {  // only in a damaged trace
    lane.team_->leader == &lane ? close(*lane.team_, now) : leave(lane, now);
  }
  if (lane.team_ == nullptr) {
    auto found = std::ranges::find(running_, change.value, &Team::id);
    if (found == running_.end()) {
      if (spare_.empty()) spare_.push_back(&teams_.emplace_back());
      found = running_.insert(found, spare_.back());
      spare_.pop_back();
      Team& fresh = **found;
      fresh = {.id = change.value,
               .members = std::move(fresh.members),
               .start_ns = now,
               .now_ns = now,
               .released_ns = now};
    }
    lane.team_ = *found;
    lane.team_->members.push_back(&lane);
    pass_time(*lane.team_, now = std::max(now, lane.team_->now_ns));
  }

  Team& team = *lane.team_;
  if (change.type == Change::Type::kLead) {
    team.leader = &lane;
    team.place = change.place;
    team.region = &ledger_.regions[change.place];
    team.crew = &ledger_.threads[lane.thread_];
    if (!team.has_begun) team.size = change.size;
    return;
  }
  if (!std::exchange(team.has_begun, true)) team.released_ns = now;
  team.size = change.size;
  lane.member_ = change.member;
  lane.began_ns_ = now;
  lane.woke_late_ns_ = now - team.released_ns;
}

// Those who wait do so for those who are busy. With nobody busy, they wait for the runtime.
void Sweep::pass_time(Team& team, uint64_t now) {
  if (team.busy != 0 && team.idle != 0) {
    team.blame +=
        static_cast<double>(static_cast<int64_t>((now - team.now_ns) * team.idle)) / team.busy;
  }
  team.now_ns = now;
}

void Sweep::end_activity(Lane& lane, uint64_t now) {
  Team& team = *lane.team_;
  const Activity activity = std::exchange(lane.activity_, Activity::kRuntime);
  if (activity == Activity::kAwaitingTasks) --team.idle;
  if (activity == Activity::kAtBarrier && lane.generation_ == team.generation) {
    --team.idle;
    --team.at_barrier;
  }
  if (!is_busy(activity)) return;
  --team.busy;
  if (team.region == nullptr) return;

  const uint64_t ns = now - lane.since_ns_;
  const Moment moment{lane.thread_, lane.since_ns_, now};
  const double blame = team.blame - lane.blame_before_;
  team.booked_ns += ns;
  if (activity == Activity::kInMpi) {  // no fault of the team's, nor is the waiting for it
    team.booked_ns += rounded(blame);
    return;
  }
  if (activity == Activity::kAtLock) {
    Contention& lock = team.region->locks[lane.place_];
    lock.waits.add(ns, moment);
    if (2 * ns >= lane.at_locks_ns_) lane.lock_ = &lock;
    lane.at_locks_ns_ += ns;
  } else {
    team.region->work.add(lane.member_, ns);
    team.crew->work.add(lane.member_, ns);
  }

  if (activity == Activity::kAlone) {
    team.region->alone[lane.place_].add(rounded(blame), moment);
    team.booked_ns += rounded(blame);
    return;
  }
  lane.blame_ += blame;
  if (blame > lane.largest_blame_ && activity == Activity::kWorking) {
    lane.largest_blame_ = blame;
    lane.late_in_ = lane.place_;
  }
}

void Sweep::begin_activity(Lane& lane, const Change& change, uint64_t now) {
  Team& team = *lane.team_;
  lane.activity_ = change.activity;
  lane.place_ = change.place;
  lane.since_ns_ = now;
  if (is_busy(change.activity)) {
    ++team.busy;
    lane.blame_before_ = team.blame;
  } else if (change.activity != Activity::kRuntime) {
    ++team.idle;
    team.at_barrier += change.activity == Activity::kAtBarrier ? 1 : 0;
    lane.generation_ = team.generation;
    book_lateness(lane, change.place, now);
  }
}

// The first to pass shows that the others no longer wait for anyone, but only to be woken.
void Sweep::pass_barrier(Lane& lane, uint64_t now) {
  Team& team = *lane.team_;
  if (lane.generation_ == team.generation) {
    ++team.generation;
    team.idle -= std::exchange(team.at_barrier, 0);
    team.released_ns = now;
    if (team.region != nullptr) ++team.region->barriers;
  }
  lane.began_ns_ = now;
  lane.woke_late_ns_ = now - team.released_ns;
}

// A thread that was held up by so much can have kept each of the others waiting by as much. Only
// the rest comes from its having more to do.
void Sweep::book_lateness(Lane& lane, const Place* barrier, uint64_t now) {
  Team& team = *lane.team_;
  uint64_t blame = rounded(std::exchange(lane.blame_, 0));
  if (blame != 0 && team.region != nullptr) {
    const auto excuse = [&](uint64_t held_up_ns) {
      const uint64_t ns = std::min(blame, held_up_ns * (team.size - 1));
      blame -= ns;
      return ns;
    };
    if (lane.lock_ != nullptr) {
      const uint64_t ns = excuse(lane.at_locks_ns_);
      lane.lock_->knock_on_ns += ns;
      team.booked_ns += ns;
    }
    excuse(lane.woke_late_ns_);
    if (blame != 0) {
      const Moment moment{lane.thread_, lane.began_ns_, now};
      Lateness& lateness = team.region->lateness[barrier];
      lateness.loss.add(blame, moment);
      lateness.by_member.add(lane.member_, blame);
      team.region->late_in[lane.late_in_].add(blame, moment);
      team.booked_ns += blame;
    }
  }
  lane.largest_blame_ = 0;
  lane.late_in_ = nullptr;
  lane.lock_ = nullptr;
  lane.woke_late_ns_ = lane.at_locks_ns_ = 0;
}

void Sweep::close(Team& team, uint64_t now) {
  pass_time(team, now);
  while (!team.members.empty()) {
    end_activity(*team.members.back(), now);
    leave(*team.members.back(), now);
  }
  if (team.region == nullptr) return;

  const uint64_t ns = now - team.start_ns;
  const uint64_t capacity_ns = ns * team.size;
  const Moment moment{team.leader->thread_, team.start_ns, now};
  team.region->total_ns += ns;
  team.region->capacity_ns += capacity_ns;
  team.region->overhead.add(capacity_ns - std::min(capacity_ns, team.booked_ns), moment);
  team.region->work.add(team.size - 1, 0);
  team.crew->work.add(team.size - 1, 0);
  team.crew->teams[{team.place, team.size}].add(ns, moment);
}

void Sweep::leave(Lane& lane, uint64_t now) {
  book_lateness(lane, nullptr, now);
  Team& team = *std::exchange(lane.team_, nullptr);
  lane.activity_ = Activity::kOutside;
  lane.member_ = 0;
  team.members.erase(std::find(team.members.rbegin(), team.members.rend(), &lane).base() - 1);
  if (!team.members.empty()) return;
  std::erase(running_, &team);
  spare_.push_back(&team);
}

}  // namespace furrow::analysis
