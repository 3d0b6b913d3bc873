#include "analysis/ledger/bookkeeper.h"

#include <algorithm>

namespace furrow::analysis {
namespace {

// The main thread lives as long as its process, as far as the trace shows that.
trace::Window life_of(const trace::Thread& thread, const trace::Trace& trace, uint64_t last_ns) {
  // Loading takes some milliseconds. A longer silence is the program's own start-up.
  constexpr uint64_t kLongestLoadNs = 50'000'000;
  const trace::Process& process = *thread.process;
  trace::Window life{thread.chunks.front().first_ns, thread.chunks.back().last_ns};
  if (thread.tid != process.pid) return life;
  life.to_ns = last_ns;
  if (process.command == trace.run.command && process.index == 0 && !has_holes(trace) &&
      life.from_ns > trace.start_ns + kLongestLoadNs) {
    life.from_ns = trace.start_ns;
  }
  return life;
}

// The first few main threads, and the few with most events.
std::vector<bool> threads_that_may_step(const trace::Trace& trace) {
  constexpr size_t kFew = 4;
  std::vector<bool> chosen(trace.threads.size());
  std::vector<std::pair<uint64_t, size_t>> by_events;
  size_t mains = 0;
  for (const trace::Thread& thread : trace.threads) {
    if (thread.chunks.empty() || !trace.filter.keeps(thread)) continue;
    uint64_t events = 0;
    for (const trace::ChunkEntry& chunk : thread.chunks) events += chunk.events;
    by_events.emplace_back(~events, thread.index);
    chosen[thread.index] = thread.tid == thread.process->pid && mains++ < kFew;
  }
  std::ranges::sort(by_events);
  by_events.resize(std::min(by_events.size(), kFew));
  for (const auto& [events, index] : by_events) chosen[index] = true;
  return chosen;
}

bool can_be_step(Role role) {
  return role == Role::kAnnotation || role == Role::kTeam || role == Role::kWorkshare ||
         role == Role::kAlone || role == Role::kSync;
}

uint16_t as_team_size(uint64_t size) {
  return static_cast<uint16_t>(std::clamp<uint64_t>(size, 1, UINT16_MAX));
}

}  // namespace

bool has_holes(const trace::Trace& trace) {
  return trace.has(Notice::kPaused) || trace.has(Notice::kOutsideWindow) ||
         trace.has(Notice::kOutsideCapture);
}

Plan::Plan(const trace::Trace& trace)
    : counts_gaps(!has_holes(trace)),
      lives(trace.threads.size()),
      may_step(threads_that_may_step(trace)) {
  for (const trace::Process& process : trace.processes) {
    uint64_t last_ns = 0;
    for (const trace::Thread* thread : process.threads) {
      if (!thread->chunks.empty()) last_ns = std::max(last_ns, thread->chunks.back().last_ns);
    }
    for (const trace::Thread* thread : process.threads) {
      if (!thread->chunks.empty()) lives[thread->index] = life_of(*thread, trace, last_ns);
    }
  }
}

void Bookkeeper::next_chunk(const trace::Thread& thread) {
  const auto [entry, is_new] = threads_.try_emplace(thread.index, thread);
  current_ = &entry->second;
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
  if (plan_.may_step[current_->thread->index] && can_be_step(role) && !is_spare) {
    (role == Role::kSync ? entry.rhythm_of_ends : entry.rhythm) =
        &current_->account->rhythms[entry.place];
  }
  return entry;
}

SoloAccount* Bookkeeper::begin_other(Known& known, const uint64_t* args, uint64_t ns,
                                     const SoloAccount* above) {
  if (!current_->frames.empty() || known.role == Role::kMember) {
    begin_in_team(known, args, ns);
    return nullptr;
  }
  if (known.role == Role::kTeam) {
    if (known.region == nullptr) known.region = &ledger_.regions[known.place];
    if (known.region->within == nullptr && above != nullptr) known.region->within = above->place;
    current_->frames.push_back({&known, ns, Activity::kRuntime, nullptr});
    sweep_.add(current_->lane, {ns, known.place, args[0], 0, as_team_size(args[1]),
                                Activity::kRuntime, Change::Type::kLead});
  }
  return begin_solo(known, ns, above);
}

SoloAccount* Bookkeeper::begin_solo(Known& known, uint64_t ns, const SoloAccount* above) {
  const Place* parent = above == nullptr ? nullptr : above->place;
  if (known.solo == nullptr || known.solo->parent != parent) {
    known.solo = &current_->account->solo[{known.place, parent}];
    known.solo->place = known.place;
    known.solo->parent = parent;
  }
  if (known.role == Role::kAnnotation) known.plain_under = above;
  if (current_->solo_depth++ == 0) book_gap(&known, ns);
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

void Bookkeeper::begin_in_team(const Known& known, const uint64_t* args, uint64_t ns) {
  std::vector<Frame>& frames = current_->frames;
  const Frame outer = frames.empty() ? Frame{} : frames.back();
  Frame frame{&known, ns, outer.activity, known.place};
  const bool is_nested = current_->member_depth > 1;

  switch (known.role) {
    case Role::kMember:
      if (current_->member_depth++ != 0) {
        ledger_.has_nested_teams |= args[2] > 1;
        frame.place = outer.place;
        break;
      }
      frames.push_back({&known, ns, Activity::kWorking, nullptr});
      sweep_.add(current_->lane,
                 {ns, nullptr, args[0],
                  static_cast<uint16_t>(std::min<uint64_t>(args[1], as_team_size(args[2]) - 1U)),
                  as_team_size(args[2]), Activity::kWorking, Change::Type::kJoin});
      return;
    case Role::kAlone: frame.activity = is_nested ? outer.activity : Activity::kAlone; break;
    case Role::kTask: frame.activity = Activity::kWorking; break;
    case Role::kBarrierWait:
      frame.activity = is_nested ? outer.activity : Activity::kAtBarrier;
      break;
    case Role::kTaskWait:
      frame.activity = is_nested ? outer.activity : Activity::kAwaitingTasks;
      break;
    case Role::kLockWait: frame.activity = Activity::kAtLock; break;
    case Role::kOverhead: frame.activity = Activity::kRuntime; break;
    case Role::kSync: frame.place = outer.place; break;
    default:
      if (outer.activity != Activity::kWorking) frame.place = outer.place;
  }
  frames.push_back(frame);
  if (frame.activity != outer.activity || frame.place != outer.place) {
    sweep_.add(current_->lane, {.ns = ns, .place = frame.place, .activity = frame.activity});
  }
}

void Bookkeeper::end_other(const Known& known, uint64_t start_ns, uint64_t end_ns) {
  if (known.rhythm_of_ends != nullptr) known.rhythm_of_ends->begin(end_ns);
  if (known.role == Role::kOverhead) current_->account->held_up_ns += end_ns - start_ns;
  std::vector<Frame>& frames = current_->frames;
  auto frame = frames.end();
  do {
    if (frame == frames.begin()) return;  // it outlived its team, or was never in one
  } while ((--frame)->known->place != known.place || frame->start_ns != start_ns);

  const Frame before = frames.back();
  const bool has_passed =
      known.role == Role::kBarrierWait && frame->activity == Activity::kAtBarrier;
  if (known.role == Role::kMember) --current_->member_depth;
  frames.erase(frame, known.role == Role::kAnnotation ? frame + 1 : frames.end());
  if (frames.empty()) current_->member_depth = 0;

  const Frame after = frames.empty() ? Frame{} : frames.back();
  Change change{.ns = end_ns, .place = after.place, .activity = after.activity};
  if (has_passed) change.type = Change::Type::kPassed;
  if (known.role == Role::kTask) {
    change.type = Change::Type::kTaskDone;
    change.value = end_ns - start_ns;
  } else if (after.activity == before.activity && after.place == before.place) {
    return;
  }
  sweep_.add(current_->lane, change);
}

void Bookkeeper::suspend(const trace::Thread& thread, const trace::Range& range) {
  next_chunk(thread);
  if (auto* solo = static_cast<SoloAccount*>(range.memo)) {
    end_solo(*solo, range.start_ns, window_.to_ns, range.self_ns);
    --solo->total.count;  // the share in which it ends counts it
  }
}

void Bookkeeper::span(const trace::Thread& thread, const trace::Event& event,
                      trace::Ending /*ending*/) {
  ThreadAccount& account = ledger_.threads[&thread];
  (role_of(*event.label->operation) == Role::kAnnotation ? account.annotations
                                                         : account.callbacks) += 2;
}

Ledger& Bookkeeper::close() {
  sweep_.finish();
  for (auto& [index, state] : threads_) {
    current_ = &state;
    ThreadAccount& account = *state.account;
    book_gap(nullptr, account.life.to_ns);
    account.life.to_ns = state.since_ns;  // an unfinished range lasts longer than the last event
    for (const auto& [key, known] : state.known) {
      (known.role == Role::kAnnotation ? account.annotations : account.callbacks) +=
          2 * known.ends + known.instants;
    }
  }
  return ledger_;
}

}  // namespace furrow::analysis
