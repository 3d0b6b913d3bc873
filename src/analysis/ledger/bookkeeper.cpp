#include "analysis/ledger/bookkeeper.h"

#include <algorithm>

namespace furrow::analysis {
namespace {

// Not a `single`, which falls to another thread each time, nor a poll, which spins.
bool can_be_step(Role role) {
  return role == Role::kAnnotation || role == Role::kTeam || role == Role::kWorkshare ||
         role == Role::kSync || role == Role::kMpiCall;
}

uint16_t as_team_size(uint64_t size) {
  return static_cast<uint16_t>(std::clamp<uint64_t>(size, 1, UINT16_MAX));
}

}  // namespace

void Bookkeeper::next_chunk(const trace::Thread& thread) {
  const auto [entry, is_new] = threads_.try_emplace(thread.index, thread);
  if (current_ != nullptr) current_->solo_depth = solo_depth_;
  current_ = &entry->second;
  thread_ = &thread;
  solo_depth_ = current_->solo_depth;
  is_in_team_ = !current_->frames.empty();
  if (!is_new) return;
  const trace::Window life = plan_.lives[thread.index];
  current_->account = &ledger_.threads[&thread];
  current_->account->life = {window_.clamp(life.from_ns), window_.clamp(life.to_ns)};
  current_->since_ns = current_->account->life.from_ns;
}

Bookkeeper::Known& Bookkeeper::meet(const trace::Label& label) {
  constexpr size_t kMostAnnotations = 2048;  // so that a name for every range costs no memory
  const Role role = role_of(*label.operation);
  auto& known = current_->known;
  key_.assign(1, static_cast<char>(role))
      .append(label.operation->domain)
      .append(1, '\0')
      .append(label.name);
  if (const auto found = known.find(key_); found != known.end()) return found->second;

  const bool is_spare = role == Role::kAnnotation && known.size() >= kMostAnnotations;
  Known& entry = known[is_spare ? "" : key_];
  if (entry.place != nullptr) return entry;
  entry.role = role;
  entry.place =
      &plan_.places[{is_spare ? "(other ranges)" : label.name, label.operation->domain, role}];
  if (plan_.may_step[current_->thread->index] && can_be_step(role) && !is_spare &&
      !plan_.echoes.at(thread_->index).contains(label.name)) {
    (role == Role::kSync || role == Role::kMpiCall ? entry.rhythm_of_ends : entry.rhythm) =
        &ledger_.rhythms[thread_][entry.place];
  }
  return entry;
}

SoloAccount* Bookkeeper::begin_other(Known& known, const uint64_t* args, uint64_t ns,
                                     const SoloAccount* above) {
  if (known.depth++ == 0 && known.rhythm != nullptr && ns >= window_.from_ns)
    known.rhythm->begin(ns);
  if (known.role == Role::kTeam && current_->member_depth == 1 && args[1] > 1) {
    if (const auto id = current_->lone_team) set_team_aside(known, *id, ns);
  }
  if (is_in_team_ || known.role == Role::kMember) {
    begin_in_team(known, args, ns);
    return nullptr;
  }
  if (known.role == Role::kTeam) {
    if (known.region == nullptr) known.region = &ledger_.regions[known.place];
    if (known.region->within == nullptr && above != nullptr) known.region->within = above->place;
    push_frame(known, ns, Activity::kRuntime, nullptr);
    lead_team(known.place, args[0], args[1], ns);
  }
  return begin_solo(known, ns, above);
}

void Bookkeeper::lead_team(const Place* region, uint64_t id, uint64_t size, uint64_t ns) {
  Change& change = sweep_.add(current_->lane, ns, Activity::kRuntime, region);
  change.type = Change::Type::kLead;
  change.value = id;
  change.size = as_team_size(size);
}

// A region inside a team of one, as in libgomp's `teams` or under a false `if` clause, is the one
// in which threads wait for each other. So it is judged as if it were outermost.
void Bookkeeper::set_team_aside(Known& inner, uint64_t id, uint64_t ns) {
  ThreadState& state = *current_;
  RegionAccount& region = ledger_.regions[inner.place];
  if (region.within == nullptr) region.within = ledger_.regions[state.frames[0].opened_by].within;
  state.set_aside.push_back({id, std::exchange(state.frames, {})});
  state.member_depth = 0;
  is_in_team_ = false;
  sweep_.add(state.lane, ns, Activity::kOutside, nullptr).type = Change::Type::kSetAside;
}

void Bookkeeper::take_team_up(uint64_t ns) {
  ThreadState& state = *current_;
  const uint64_t id = state.set_aside.back().id;
  state.frames = std::move(state.set_aside.back().frames);
  state.set_aside.pop_back();
  state.lone_team = id;
  state.member_depth = 1;
  is_in_team_ = true;
  lead_team(state.frames[0].opened_by, id, 1, ns);
  Change& join =
      sweep_.add(state.lane, ns, state.frames.back().activity, state.frames.back().place);
  join.type = Change::Type::kJoin;
  join.value = id;
  join.size = 1;
}

SoloAccount* Bookkeeper::begin_solo(Known& known, uint64_t ns, const SoloAccount* above) {
  const Place* parent = above == nullptr ? nullptr : above->place;
  if (known.solo == nullptr || known.solo->parent != parent) {
    known.solo = &current_->account->solo[{known.place, parent}];
    known.solo->place = known.place;
    known.solo->parent = parent;
    known.solo->is_plain = (known.role == Role::kAnnotation || is_mpi(known.role)) &&
                           known.rhythm == nullptr && known.rhythm_of_ends == nullptr;
  }
  if (known.solo->is_plain) known.plain_under = above;
  if (solo_depth_++ == 0) book_gap(&known, ns);
  return known.solo;
}

void Bookkeeper::book_gap(Known* next, uint64_t ns) {
  ThreadState& state = *current_;
  const uint64_t from_ns = std::exchange(state.since_ns, std::max(ns, state.since_ns));
  if (!plan_.counts_gaps || ns <= from_ns) return;
  Loss* gap = next == nullptr || next->gap_after != state.last_outermost ? nullptr : next->gap;
  if (gap == nullptr)
    gap = &state.account->gaps[{state.last_outermost, next == nullptr ? nullptr : next->place}];
  if (next != nullptr) {
    next->gap = gap;
    next->gap_after = state.last_outermost;
  }
  gap->add(ns - from_ns, {state.thread, from_ns, ns});
}

void Bookkeeper::end_outermost(const Place* place, uint64_t ns) {
  ThreadState& state = *current_;
  ns = std::max(ns, state.since_ns);
  state.account->covered_ns += ns - std::exchange(state.since_ns, ns);
  state.last_outermost = place;
}

void Bookkeeper::push_frame(const Known& known, uint64_t ns, Activity activity,
                            const Place* place) {
  Frame& frame = current_->frames.emplace_back();
  frame.opened_by = known.place;
  frame.start_ns = ns;
  frame.activity = activity;
  frame.place = place;
  is_in_team_ = true;
}

void Bookkeeper::join_team(const Known& known, const uint64_t* args, uint64_t ns) {
  const bool is_leader = is_in_team_ && current_->frames[0].opened_by->role == Role::kTeam;
  current_->lone_team = is_leader && args[2] == 1 ? std::optional(args[0]) : std::nullopt;
  push_frame(known, ns, Activity::kWorking, nullptr);
  Change& change = sweep_.add(current_->lane, ns, Activity::kWorking, nullptr);
  change.type = Change::Type::kJoin;
  change.value = args[0];
  change.size = as_team_size(args[2]);
  change.member = static_cast<uint16_t>(std::min<uint64_t>(args[1], as_team_size(args[2]) - 1U));
}

void Bookkeeper::begin_in_team(const Known& known, const uint64_t* args, uint64_t ns) {
  if (known.role == Role::kMember && current_->member_depth++ == 0)
    return join_team(known, args, ns);
  const Activity was = current_->frames.back().activity;
  const Place* const was_in = current_->frames.back().place;
  const bool is_nested = current_->member_depth > 1;

  Activity activity = was;
  const Place* place = known.place;
  switch (known.role) {
    case Role::kMember:
      ledger_.has_nested_teams |= args[2] > 1;
      place = was_in;
      break;
    case Role::kAlone: activity = is_nested ? was : Activity::kAlone; break;
    case Role::kTask: activity = Activity::kWorking; break;
    case Role::kBarrierWait: activity = is_nested ? was : Activity::kAtBarrier; break;
    case Role::kTaskWait: activity = is_nested ? was : Activity::kAwaitingTasks; break;
    case Role::kLockWait: activity = Activity::kAtLock; break;
    case Role::kOverhead: activity = Activity::kRuntime; break;
    case Role::kSync: place = was_in; break;
    case Role::kMpiCall:
    case Role::kPoll: activity = Activity::kInMpi; break;
    default: place = was == Activity::kWorking ? place : was_in;
  }
  push_frame(known, ns, activity, place);
  if (activity != was || place != was_in) sweep_.add(current_->lane, ns, activity, place);
}

void Bookkeeper::end_other(const trace::Label& label, SoloAccount* solo, uint64_t start_ns,
                           uint64_t end_ns, uint64_t self_ns) {
  Known& known = *static_cast<Known*>(label.memo);
  if (--known.depth == 0) {
    if (known.rhythm != nullptr) known.rhythm->end(start_ns, end_ns);
    if (known.rhythm_of_ends != nullptr) known.rhythm_of_ends->begin(end_ns);
  }
  if (known.role == Role::kOverhead) current_->account->held_up_ns += end_ns - start_ns;
  if (solo != nullptr) {
    end_solo(*solo, start_ns, end_ns, self_ns);
  } else {
    ++known.ends_in_teams;
  }
  if (solo == nullptr || known.role == Role::kTeam) end_in_team(known, start_ns, end_ns);
}

void Bookkeeper::end_in_team(const Known& known, uint64_t start_ns, uint64_t end_ns) {
  std::vector<Frame>& frames = current_->frames;
  auto frame = frames.end();
  do {
    if (frame == frames.begin()) return;  // it outlived its team
    --frame;
  } while (frame->opened_by != known.place || frame->start_ns != start_ns);

  const Activity was = frames.back().activity;
  const Place* const was_in = frames.back().place;
  if (known.role == Role::kMember) --current_->member_depth;
  frames.erase(frame, known.role == Role::kAnnotation ? frame + 1 : frames.end());
  is_in_team_ = !frames.empty();
  if (!is_in_team_) current_->member_depth = 0;

  const Activity activity = is_in_team_ ? frames.back().activity : Activity::kOutside;
  const Place* const place = is_in_team_ ? frames.back().place : nullptr;
  if (activity == was && place == was_in && known.role != Role::kTask) return;
  Change& change = sweep_.add(current_->lane, end_ns, activity, place);
  if (known.role == Role::kBarrierWait && was == Activity::kAtBarrier) {
    change.type = Change::Type::kPassed;
  } else if (known.role == Role::kTask) {
    change.type = Change::Type::kTaskDone;
    change.value = end_ns - start_ns;
  }
  if (!is_in_team_ && !current_->set_aside.empty()) take_team_up(end_ns);
}

void Bookkeeper::suspend(const trace::Thread& /*thread*/, const trace::Range& range) {
  if (auto* solo = static_cast<SoloAccount*>(range.memo)) {
    end_solo(*solo, range.start_ns, window_.to_ns, range.self_ns);
    --solo->total.count;  // the share in which it ends counts it
  }
}

void Bookkeeper::span(const trace::Thread& thread, const trace::Event& event,
                      trace::Ending /*ending*/) {
  ThreadAccount& account = ledger_.threads[&thread];
  account.count_events(role_of(*event.label->operation), 2);
}

Ledger& Bookkeeper::close() {
  sweep_.finish();
  for (auto& [index, state] : threads_) {
    current_ = &state;
    ThreadAccount& account = *state.account;
    book_gap(nullptr, account.life.to_ns);
    account.life.to_ns = state.since_ns;  // an unfinished range lasts longer than the last event
    for (const auto& [key, known] : state.known) {
      account.count_events(known.role, 2 * known.ends_in_teams + known.instants);
    }
    for (const auto& [key, solo] : account.solo)
      account.count_events(solo.place->role, 2 * solo.total.count);
  }
  return ledger_;
}

}  // namespace furrow::analysis
