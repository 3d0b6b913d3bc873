#include "analysis/diagnose/account/thread_analyzer.h"

#include <algorithm>

namespace furrow::analysis {
namespace {

// Not a `single`, which falls to another thread each time, nor a poll, which spins, nor an
// operator, which repeats with a model's layers.
bool can_be_step(Role role) {
  return (is_plain(role) && role != Role::kOperator) ||
         is_any_of(role, Role::kTeam, Role::kWorkshare, Role::kSync, Role::kMpiCall);
}

bool marks_step(const trace::Label& label) {
  return label.detail() == Detail::kStep && label.arg_count != 0;
}

uint16_t as_team_size(uint64_t size) {
  return static_cast<uint16_t>(std::clamp<uint64_t>(size, 1, UINT16_MAX));
}

}  // namespace

void ThreadAnalyzer::next_chunk(const trace::Thread& thread) {
  const auto [entry, is_new] = threads_.try_emplace(thread.index, thread);
  if (current_ != nullptr) current_->serial_depth = serial_depth_;
  current_ = &entry->second;
  thread_ = &thread;
  serial_depth_ = current_->serial_depth;
  is_in_team_ = !current_->frames.empty();
  if (!is_new) return;
  const trace::Window life = plan_.lives[thread.index];
  current_->account = &accounts_.threads[&thread];
  current_->account->life = {window_.clamp(life.from_ns), window_.clamp(life.to_ns)};
  current_->since_ns = current_->account->life.from_ns;
}

ThreadAnalyzer::NameSlot& ThreadAnalyzer::find_slot(const trace::Label& label) {
  const Role role = label.role();
  auto& slots = current_->slots;
  key_.assign(1, static_cast<char>(role))
      .append(label.operation->domain)
      .append(1, '\0')
      .append(label.name);
  if (marks_step(label)) key_ += '\0';
  if (const auto found = slots.find(key_); found != slots.end()) return found->second;

  const bool is_overflow =
      is_plain(role) && !marks_step(label) && slots.size() >= RangeNames::kMost;
  NameSlot& entry = slots[is_overflow ? "" : key_];
  if (entry.name != nullptr) return entry;
  if (role == Role::kOperator || label.detail() == Detail::kLoader)
    accounts_.training.processes.insert(thread_->process->index);
  entry.role = role;
  entry.marks_steps = marks_step(label);
  entry.name = is_overflow ? &plan_.names.overflow(label) : &plan_.names[label];
  if (plan_.may_have_steps[current_->thread->index] && can_be_step(role) && !is_overflow &&
      !plan_.once_per_parent.at(thread_->index).contains(label.name)) {
    (role == Role::kSync || role == Role::kMpiCall ? entry.periods_of_ends : entry.periods) =
        &accounts_.periods[thread_][entry.name];
  }
  return entry;
}

SerialAccount* ThreadAnalyzer::begin_other(NameSlot& slot, const uint64_t* args, uint64_t ns,
                                           const SerialAccount* above) {
  if (slot.depth++ == 0 && slot.periods != nullptr && ns >= window_.from_ns)
    slot.periods->begin(ns);
  if (slot.role == Role::kTeam && current_->member_depth == 1 && args[1] > 1) {
    if (const auto id = current_->lone_team) suspend_team(slot, *id, ns);
  }
  if (is_in_team_ || slot.role == Role::kMember) {
    begin_in_team(slot, args, ns);
    return nullptr;
  }
  if (slot.role == Role::kTeam) {
    if (slot.region == nullptr) slot.region = &accounts_.regions[slot.name];
    if (slot.region->within == nullptr && above != nullptr) slot.region->within = above->name;
    push_frame(slot, ns, Activity::kRuntime, nullptr);
    fork_team(slot.name, args[0], args[1], ns);
  }
  return begin_serial(slot, ns, above);
}

void ThreadAnalyzer::fork_team(const RangeName* region, uint64_t id, uint64_t size, uint64_t ns) {
  Transition& transition = sweep_.add(current_->timeline, ns, Activity::kRuntime, region);
  transition.type = Transition::Type::kFork;
  transition.value = id;
  transition.size = as_team_size(size);
}

// A region inside a team of one, as in libgomp's `teams` or under a false `if` clause, is the one
// in which threads wait for each other. So it is judged as if it were outermost.
void ThreadAnalyzer::suspend_team(NameSlot& inner, uint64_t id, uint64_t ns) {
  ThreadState& state = *current_;
  RegionAccount& region = accounts_.regions[inner.name];
  if (region.within == nullptr) region.within = accounts_.regions[state.frames[0].opened_by].within;
  state.suspended.push_back({id, std::exchange(state.frames, {})});
  state.member_depth = 0;
  is_in_team_ = false;
  sweep_.add(state.timeline, ns, Activity::kOutside, nullptr).type = Transition::Type::kSuspend;
}

void ThreadAnalyzer::resume_team(uint64_t ns) {
  ThreadState& state = *current_;
  const uint64_t id = state.suspended.back().id;
  state.frames = std::move(state.suspended.back().frames);
  state.suspended.pop_back();
  state.lone_team = id;
  state.member_depth = 1;
  is_in_team_ = true;
  fork_team(state.frames[0].opened_by, id, 1, ns);
  Transition& enter =
      sweep_.add(state.timeline, ns, state.frames.back().activity, state.frames.back().name);
  enter.type = Transition::Type::kEnter;
  enter.value = id;
  enter.size = 1;
}

SerialAccount* ThreadAnalyzer::begin_serial(NameSlot& slot, uint64_t ns,
                                            const SerialAccount* above) {
  const RangeName* parent = above == nullptr ? nullptr : above->name;
  if (slot.serial == nullptr || slot.serial->parent != parent) {
    slot.serial = &current_->account->serial[{slot.name, parent}];
    slot.serial->name = slot.name;
    slot.serial->parent = parent;
    slot.serial->is_simple = (is_plain(slot.role) || is_mpi(slot.role)) &&
                             slot.periods == nullptr && slot.periods_of_ends == nullptr &&
                             !slot.marks_steps;
  }
  if (slot.serial->is_simple) slot.simple_under = above;
  if (serial_depth_++ == 0) add_gap(&slot, ns);
  return slot.serial;
}

void ThreadAnalyzer::add_gap(NameSlot* next, uint64_t ns) {
  ThreadState& state = *current_;
  const uint64_t from_ns = std::exchange(state.since_ns, std::max(ns, state.since_ns));
  if (!plan_.counts_gaps || ns <= from_ns) return;
  Loss* gap = next == nullptr || next->gap_after != state.last_outermost ? nullptr : next->gap;
  if (gap == nullptr)
    gap = &state.account->gaps[{state.last_outermost, next == nullptr ? nullptr : next->name}];
  if (next != nullptr) {
    next->gap = gap;
    next->gap_after = state.last_outermost;
  }
  gap->add(ns - from_ns, {state.thread, from_ns, ns});
}

void ThreadAnalyzer::end_outermost(const RangeName* name, uint64_t ns) {
  ThreadState& state = *current_;
  ns = std::max(ns, state.since_ns);
  state.account->covered_ns += ns - std::exchange(state.since_ns, ns);
  state.last_outermost = name;
}

void ThreadAnalyzer::push_frame(const NameSlot& slot, uint64_t ns, Activity activity,
                                const RangeName* name) {
  Frame& frame = current_->frames.emplace_back();
  frame.opened_by = slot.name;
  frame.start_ns = ns;
  frame.activity = activity;
  frame.name = name;
  is_in_team_ = true;
}

void ThreadAnalyzer::enter_team(const NameSlot& slot, const uint64_t* args, uint64_t ns) {
  const bool is_primary = is_in_team_ && current_->frames[0].opened_by->role == Role::kTeam;
  current_->lone_team = is_primary && args[2] == 1 ? std::optional(args[0]) : std::nullopt;
  push_frame(slot, ns, Activity::kWorking, nullptr);
  Transition& transition = sweep_.add(current_->timeline, ns, Activity::kWorking, nullptr);
  transition.type = Transition::Type::kEnter;
  transition.value = args[0];
  transition.size = as_team_size(args[2]);
  transition.member =
      static_cast<uint16_t>(std::min<uint64_t>(args[1], as_team_size(args[2]) - 1U));
}

void ThreadAnalyzer::begin_in_team(const NameSlot& slot, const uint64_t* args, uint64_t ns) {
  if (slot.role == Role::kMember && current_->member_depth++ == 0)
    return enter_team(slot, args, ns);
  const Activity was = current_->frames.back().activity;
  const RangeName* const was_in = current_->frames.back().name;
  const bool is_nested = current_->member_depth > 1;

  Activity activity = was;
  const RangeName* name = slot.name;
  switch (slot.role) {
    case Role::kMember:
      accounts_.has_nested_teams |= args[2] > 1;
      name = was_in;
      break;
    case Role::kAlone: activity = is_nested ? was : Activity::kAlone; break;
    case Role::kTask: activity = Activity::kWorking; break;
    case Role::kBarrierWait: activity = is_nested ? was : Activity::kAtBarrier; break;
    case Role::kTaskWait: activity = is_nested ? was : Activity::kAwaitingTasks; break;
    case Role::kLockWait: activity = Activity::kAtLock; break;
    case Role::kOverhead: activity = Activity::kRuntime; break;
    case Role::kSync: name = was_in; break;
    case Role::kWait:
    case Role::kMpiCall:
    case Role::kJobAbort:
    case Role::kPoll: activity = Activity::kWaitingInCall; break;
    default: name = was == Activity::kWorking ? name : was_in;
  }
  push_frame(slot, ns, activity, name);
  if (activity != was || name != was_in) sweep_.add(current_->timeline, ns, activity, name);
}

void ThreadAnalyzer::end_other(const trace::Range& range, SerialAccount* serial, uint64_t end_ns) {
  NameSlot& slot = *static_cast<NameSlot*>(range.label->memo);
  const uint64_t start_ns = range.start_ns;
  if (slot.marks_steps)
    accounts_.marked_steps[thread_].add(*slot.name, range.args[0], start_ns, end_ns);
  if (--slot.depth == 0) {
    if (slot.periods != nullptr) slot.periods->end(start_ns, end_ns);
    if (slot.periods_of_ends != nullptr) slot.periods_of_ends->begin(end_ns);
  }
  if (slot.role == Role::kOverhead) current_->account->held_up_ns += end_ns - start_ns;
  if (serial != nullptr) {
    end_serial(*serial, start_ns, end_ns, range.self_ns);
  } else {
    ++slot.ends_in_teams;
  }
  if (serial == nullptr || slot.role == Role::kTeam) end_in_team(slot, start_ns, end_ns);
}

void ThreadAnalyzer::end_in_team(const NameSlot& slot, uint64_t start_ns, uint64_t end_ns) {
  std::vector<Frame>& frames = current_->frames;
  auto frame = frames.end();
  do {
    if (frame == frames.begin()) return;  // it outlived its team
    --frame;
  } while (frame->opened_by != slot.name || frame->start_ns != start_ns);

  const Activity was = frames.back().activity;
  const RangeName* const was_in = frames.back().name;
  if (slot.role == Role::kMember) --current_->member_depth;
  frames.erase(frame, is_plain(slot.role) ? frame + 1 : frames.end());
  is_in_team_ = !frames.empty();
  if (!is_in_team_) current_->member_depth = 0;

  const Activity activity = is_in_team_ ? frames.back().activity : Activity::kOutside;
  const RangeName* const name = is_in_team_ ? frames.back().name : nullptr;
  if (activity == was && name == was_in && slot.role != Role::kTask) return;
  Transition& transition = sweep_.add(current_->timeline, end_ns, activity, name);
  if (slot.role == Role::kBarrierWait && was == Activity::kAtBarrier) {
    transition.type = Transition::Type::kPassed;
  } else if (slot.role == Role::kTask) {
    transition.type = Transition::Type::kTaskDone;
    transition.value = end_ns - start_ns;
  }
  if (!is_in_team_ && !current_->suspended.empty()) resume_team(end_ns);
}

void ThreadAnalyzer::suspend(const trace::Thread& /*thread*/, const trace::Range& range) {
  if (auto* serial = static_cast<SerialAccount*>(range.memo)) {
    end_serial(*serial, range.start_ns, window_.to_ns, range.self_ns);
    --serial->total.count;  // the share in which it ends counts it
  }
}

void ThreadAnalyzer::span(const trace::Thread& thread, const trace::Event& event,
                          trace::Ending ending) {
  // A step that does not nest among its thread's ranges is a span.
  if (marks_step(*event.label)) {
    accounts_.marked_steps[&thread].add(plan_.names[*event.label], event.args[0], event.start_ns,
                                        ending.ns);
  }
  accounts_.threads[&thread].count_events(event.label->role(), 2);
}

Accounts& ThreadAnalyzer::close() {
  sweep_.finish();
  for (auto& [index, state] : threads_) {
    current_ = &state;
    ThreadAccount& account = *state.account;
    add_gap(nullptr, account.life.to_ns);
    account.life.to_ns = state.since_ns;  // an unfinished range lasts longer than the last event
    for (const auto& [key, slot] : state.slots) {
      account.count_events(slot.role, 2 * slot.ends_in_teams + slot.instants);
    }
    for (const auto& [key, serial] : account.serial)
      account.count_events(serial.name->role, 2 * serial.total.count);
  }
  return accounts_;
}

}  // namespace furrow::analysis
