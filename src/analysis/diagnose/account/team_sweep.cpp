#include "analysis/diagnose/account/team_sweep.h"

#include <algorithm>
#include <cmath>

namespace furrow::analysis {
namespace {

bool is_busy(Activity activity) {
  return activity == Activity::kWorking || activity == Activity::kAlone ||
         activity == Activity::kAtLock || activity == Activity::kWaitingInCall;
}

// At one instant, threads come to a barrier before any passes it.
uint64_t order_of(const Transition& transition) {
  return 2 * transition.ns + (transition.type == Transition::Type::kPassed ? 1 : 0);
}

// A timeline's next transition. The greatest is the earliest.
struct Head {
  uint64_t order;
  size_t timeline;

  bool operator<(const Head& other) const {
    return order != other.order ? order > other.order : timeline > other.timeline;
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

bool is_ready(ThreadState state) { return state == ThreadState::kReady; }

// Takes up to `most_ns` of the time in which a thread was held up, each instant only once. The loss
// of a CPU lasts for a time slice, and may be recorded up to a look away.
Profile claim_holdups(Instants& instants, trace::Window time, uint64_t most_ns,
                      Profile::Choice is_wanted) {
  const uint64_t margin_ns = most_ns >= kTimeSliceNs ? kBetweenLooksNs : 0;
  Profile claimed;
  if (most_ns == 0 || (margin_ns == 0 && !instants.has_any_in(time))) return claimed;
  for (Instants::Instant& instant :
       instants.in({saturating_sub(time.from_ns, margin_ns), time.to_ns + margin_ns})) {
    const ThreadState state = instant.key.first;
    if (!is_wanted(state) || (state != ThreadState::kReady && !time.holds(instant.at_ns))) continue;
    const uint64_t ns = std::min(instant.ns - instant.claimed_ns, most_ns);
    if (ns != 0) claimed.add(instant.key, ns);
    instant.claimed_ns += ns;
    most_ns -= ns;
  }
  return claimed;
}

}  // namespace

void TeamSweep::advance_to(uint64_t ns) {
  const uint64_t limit = 2 * std::min(ns, trace::Window::kForever / 2);
  std::vector<Head> heads;
  heads.reserve(waiting_.size());
  for (const Timeline* timeline : waiting_)
    heads.push_back({order_of(timeline->transitions_[timeline->next_]), heads.size()});
  std::make_heap(heads.begin(), heads.end());

  while (!heads.empty() && heads.front().order < limit) {
    std::pop_heap(heads.begin(), heads.end());
    Head head = heads.back();
    heads.pop_back();
    while (head.order < limit) {
      Timeline& timeline = *waiting_[head.timeline];
      apply(timeline, timeline.transitions_[timeline.next_++]);
      if (timeline.next_ == timeline.transitions_.size()) break;
      head.order = order_of(timeline.transitions_[timeline.next_]);
      if (!heads.empty() && head.order > heads.front().order) head = exchange_top(heads, head);
    }
  }

  std::erase_if(waiting_, [](Timeline* timeline) {
    if (2 * timeline->next_ < timeline->transitions_.size()) return false;
    const auto done = static_cast<ptrdiff_t>(std::exchange(timeline->next_, 0));
    timeline->transitions_.erase(timeline->transitions_.begin(),
                                 timeline->transitions_.begin() + done);
    return timeline->transitions_.empty();
  });
}

[[gnu::flatten]] void TeamSweep::apply(Timeline& timeline, const Transition& transition) {
  using enum Transition::Type;
  uint64_t now = window_.clamp(transition.ns);
  if (timeline.team_ != nullptr) {
    now = std::max(now, timeline.team_->now_ns);  // only a damaged trace goes back
    pass_time(*timeline.team_, now);
    end_activity(timeline, now);
  }
  if (transition.type == kFork || transition.type == kEnter) enter(timeline, transition, now);
  if (timeline.team_ == nullptr) return;

  if (transition.type == kPassed) pass_barrier(timeline, now);
  if (RegionAccount* region = timeline.team_->region;
      transition.type == kTaskDone && region != nullptr) {
    ++region->tasks;
    region->task_ns += transition.value;
  }
  if (transition.activity != Activity::kOutside) return begin_activity(timeline, transition, now);
  if (timeline.team_->primary != &timeline) return leave(timeline, now);
  if (transition.type != kSuspend) ++timeline.team_->region->count;
  close(*timeline.team_, now);
}

void TeamSweep::finish() {
  advance_to(trace::Window::kForever);
  while (!running_.empty()) close(*running_.back(), window_.to_ns);
}

void TeamSweep::enter(Timeline& timeline, const Transition& transition, uint64_t now) {
  if (timeline.team_ != nullptr &&
      timeline.team_->id != transition.value) {  // only in a damaged trace
    timeline.team_->primary == &timeline ? close(*timeline.team_, now) : leave(timeline, now);
  }
  if (timeline.team_ == nullptr) {
    auto found = std::ranges::find(running_, transition.value, &Team::id);
    if (found == running_.end()) {
      if (spare_.empty()) spare_.push_back(&teams_.emplace_back());
      found = running_.insert(found, spare_.back());
      spare_.pop_back();
      Team& fresh = **found;
      fresh = {.id = transition.value,
               .members = std::move(fresh.members),
               .start_ns = now,
               .now_ns = now,
               .released_ns = now};
    }
    if (timeline.instants_ == nullptr) timeline.instants_ = &samples_.of(timeline.thread_->tid);
    timeline.team_ = *found;
    timeline.team_->members.push_back(&timeline);
    pass_time(*timeline.team_, now = std::max(now, timeline.team_->now_ns));
  }

  Team& team = *timeline.team_;
  if (transition.type == Transition::Type::kFork) {
    team.primary = &timeline;
    team.name = transition.name;
    team.region = &accounts_.regions[transition.name];
    team.primary_account = &accounts_.threads[timeline.thread_];
    if (!team.has_begun) team.size = transition.size;
    return;
  }
  if (!std::exchange(team.has_begun, true)) team.released_ns = now;
  team.size = transition.size;
  timeline.member_ = transition.member;
  timeline.began_ns_ = now;
  timeline.woke_late_ns_ = now - team.released_ns;
}

// Those who wait do so for those who are busy. With nobody busy, they wait for the runtime.
void TeamSweep::pass_time(Team& team, uint64_t now) {
  if (team.busy != 0 && team.idle != 0) {
    team.blame +=
        static_cast<double>(static_cast<int64_t>((now - team.now_ns) * team.idle)) / team.busy;
  }
  team.now_ns = now;
}

void TeamSweep::end_activity(Timeline& timeline, uint64_t now) {
  Team& team = *timeline.team_;
  const Activity activity = std::exchange(timeline.activity_, Activity::kRuntime);
  if (activity == Activity::kAwaitingTasks) --team.idle;
  if (activity == Activity::kAtBarrier && timeline.generation_ == team.generation) {
    --team.idle;
    --team.at_barrier;
  }
  if (!is_busy(activity)) return;
  --team.busy;
  if (team.region == nullptr) return;

  const uint64_t ns = now - timeline.since_ns_;
  const Interval interval{timeline.thread_, timeline.since_ns_, now};
  const double blame = team.blame - timeline.blame_before_;
  team.attributed_ns += ns;
  if (activity == Activity::kWaitingInCall) {  // no fault of the team's, nor is the waiting for it
    team.attributed_ns += rounded(blame);
    return;
  }
  if (activity == Activity::kAtLock) {
    Contention& lock = team.region->locks[timeline.name_];
    lock.waits.add(ns, interval);
    if (2 * ns >= timeline.at_locks_ns_) timeline.lock_ = &lock;
    timeline.at_locks_ns_ += ns;
  } else {
    team.region->work.add(timeline.member_, ns);
    team.primary_account->work.add(timeline.member_, ns);
  }

  if (activity == Activity::kAlone) {
    team.region->alone[timeline.name_].add(rounded(blame), interval);
    team.attributed_ns += rounded(blame);
    return;
  }
  timeline.blame_ += blame;
  if (blame > timeline.largest_blame_ && activity == Activity::kWorking) {
    timeline.largest_blame_ = blame;
    timeline.late_in_ = timeline.name_;
  }
}

void TeamSweep::begin_activity(Timeline& timeline, const Transition& transition, uint64_t now) {
  Team& team = *timeline.team_;
  timeline.activity_ = transition.activity;
  timeline.name_ = transition.name;
  timeline.since_ns_ = now;
  if (is_busy(transition.activity)) {
    ++team.busy;
    timeline.blame_before_ = team.blame;
  } else if (transition.activity != Activity::kRuntime) {
    ++team.idle;
    team.at_barrier += transition.activity == Activity::kAtBarrier ? 1 : 0;
    timeline.generation_ = team.generation;
    add_lateness(timeline, transition.name, now);
  }
}

// The first to pass shows that the others no longer wait for anyone, but only to be woken.
void TeamSweep::pass_barrier(Timeline& timeline, uint64_t now) {
  Team& team = *timeline.team_;
  if (timeline.generation_ == team.generation) {
    ++team.generation;
    team.idle -= std::exchange(team.at_barrier, 0);
    team.released_ns = now;
    if (team.region != nullptr) ++team.region->barriers;
  }
  timeline.began_ns_ = now;
  timeline.woke_late_ns_ = now - team.released_ns;
}

// A thread that was held up by so much can have kept each of the others waiting by as much. Only
// the rest comes from its having more to do.
void TeamSweep::add_lateness(Timeline& timeline, const RangeName* barrier, uint64_t now) {
  Team& team = *timeline.team_;
  uint64_t blame = rounded(std::exchange(timeline.blame_, 0));
  const trace::Window at_work{std::max(timeline.began_ns_, timeline.profiled_ns_), now};
  timeline.profiled_ns_ = now;
  if (team.region != nullptr && timeline.instants_->has_any_in(at_work)) [[unlikely]] {
    add_samples(timeline, barrier, at_work);
  }
  uint64_t woken_ready_ns = 0;
  if (team.region != nullptr && timeline.woke_late_ns_ >= kTimeSliceNs) [[unlikely]] {
    const trace::Window waking{timeline.began_ns_ - timeline.woke_late_ns_, timeline.began_ns_};
    woken_ready_ns = claim_holdups(*timeline.instants_, waking, waking.length(), is_ready).ns();
    team.region->woken_ready_ns += woken_ready_ns;
  }
  if (blame != 0 && team.region != nullptr) {
    const auto excuse = [&](uint64_t held_up_ns) {
      const uint64_t ns = std::min(blame, held_up_ns * (team.size - 1));
      blame -= ns;
      return ns;
    };
    if (timeline.lock_ != nullptr) {
      const uint64_t ns = excuse(timeline.at_locks_ns_);
      timeline.lock_->knock_on_ns += ns;
      team.attributed_ns += ns;
    }
    team.region->behind_ready_ns += excuse(woken_ready_ns);
    excuse(timeline.woke_late_ns_ - woken_ready_ns);
    if (blame != 0) {
      const Interval interval{timeline.thread_, timeline.began_ns_, now};
      Lateness& lateness = team.region->lateness[barrier];
      lateness.loss.add(blame, interval);
      lateness.by_member.add(timeline.member_, blame);
      team.region->late_in[timeline.late_in_].add(blame, interval);
      team.attributed_ns += blame;
      const uint64_t others = std::max(team.size, 2U) - 1;
      const Profile held_up =
          claim_holdups(*timeline.instants_, at_work, blame / others, is_holdup);
      if (!held_up.entries.empty())
        lateness.held_up.merge(held_up.scaled_to(held_up.ns() * others));
    }
  }
  timeline.largest_blame_ = 0;
  timeline.late_in_ = nullptr;
  timeline.lock_ = nullptr;
  timeline.woke_late_ns_ = timeline.at_locks_ns_ = 0;
}

void TeamSweep::add_samples(Timeline& timeline, const RangeName* barrier, trace::Window time) {
  const Team& team = *timeline.team_;
  Lateness& lateness = team.region->lateness[barrier];
  for (const Instants::Instant& instant : timeline.instants_->in(time)) {
    if (!is_own(instant.key.first)) continue;
    lateness.of_all.add(instant.key, instant.ns);
    lateness.own_ns.add(timeline.member_, instant.ns);
    if (team.busy == 0) lateness.of_last.add(instant.key, instant.ns * team.size);
  }
}

void TeamSweep::close(Team& team, uint64_t now) {
  pass_time(team, now);
  while (!team.members.empty()) {
    end_activity(*team.members.back(), now);
    leave(*team.members.back(), now);
  }
  if (team.region == nullptr) return;

  const uint64_t ns = now - team.start_ns;
  const uint64_t capacity_ns = ns * team.size;
  const Interval interval{team.primary->thread_, team.start_ns, now};
  team.region->total_ns += ns;
  team.region->capacity_ns += capacity_ns;
  team.region->overhead.add(saturating_sub(capacity_ns, team.attributed_ns), interval);
  team.region->work.add(team.size - 1, 0);
  team.primary_account->work.add(team.size - 1, 0);
  team.primary_account->teams[{team.name, team.size}].add(ns, interval);
}

void TeamSweep::leave(Timeline& timeline, uint64_t now) {
  add_lateness(timeline, nullptr, now);
  Team& team = *std::exchange(timeline.team_, nullptr);
  timeline.activity_ = Activity::kOutside;
  timeline.member_ = 0;
  team.members.erase(std::find(team.members.rbegin(), team.members.rend(), &timeline).base() - 1);
  if (!team.members.empty()) return;
  std::erase(running_, &team);
  spare_.push_back(&team);
}

}  // namespace furrow::analysis
