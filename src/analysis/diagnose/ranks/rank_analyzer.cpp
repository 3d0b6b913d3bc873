#include "analysis/diagnose/ranks/rank_analyzer.h"

#include <algorithm>

#include "common/model/process_groups.h"

namespace furrow::analysis {
namespace {

using Arg = trace::MpiMark::Arg;

// Whether a call continues a run of polls, with no work between.
bool follows(trace::Window polling, uint64_t start_ns) {
  constexpr uint64_t kLoopNs = 2'000;
  return polling.to_ns != 0 && start_ns <= polling.to_ns + kLoopNs + polling.length() / 16;
}

}  // namespace

RankAnalyzer::RankAnalyzer(Plan& plan, const trace::Share& share, size_t bins)
    : plan_(plan), window_(share.window), process_(*share.process), endpoints_(bins) {
  if (plan.job_index.main_thread_of(process_) == nullptr) return;
  job_ = &plan.job_index.jobs()[plan.job_index.job_of(process_)];
  job_hash_ = mix(1, plan.job_index.job_of(process_));
}

void RankAnalyzer::next_chunk(const trace::Thread& thread) {
  const auto [entry, is_new] = threads_.try_emplace(thread.index);
  current_ = &entry->second;
  if (!is_new) return;
  current_->is_main = &thread == plan_.job_index.main_thread_of(process_);
  current_->who = thread.index << Endpoint::kThreadShift;
  current_->begun_ns = window_.clamp(thread.chunks.front().first_ns);
}

RankAnalyzer::NameSlot& RankAnalyzer::find_slot(const trace::Label& label) {
  const Role role = label.role();
  auto& slots = current_->slots;
  Category category = Category::kOther;
  if (is_mpi(role)) {
    category = Category::kCall;
  } else if (current_->is_main && role == Role::kTeam) {
    category = Category::kTeam;
  } else if (current_->is_main && role == Role::kAnnotation) {
    category = Category::kAnnotation;
  }
  if (job_ == nullptr || category == Category::kOther) return slots[""];

  key_.assign(label.operation->domain).append(1, '\0').append(label.name);
  if (const auto found = slots.find(key_); found != slots.end()) return found->second;
  if (category == Category::kAnnotation && slots.size() >= RangeNames::kMost) return slots[""];
  return slots[key_] = {&plan_.names[label], role, category, trace::MpiMark(label),
                        label.detail() == Detail::kProcessGroup};
}

// Returns null for a range that counts as a part of the one around it.
RankAnalyzer::NameSlot* RankAnalyzer::enter(NameSlot& slot, uint64_t ns) {
  ThreadState& state = *current_;
  if (state.is_in_call) return nullptr;
  if (slot.category == Category::kCall) {
    state.is_in_call = true;
    state.previous_start_ns = std::exchange(state.call_start_ns, ns);
    return &slot;
  }
  state.has_range_since_poll = true;
  if (state.is_in_team || slot.is_open) return nullptr;
  state.is_in_team = slot.category == Category::kTeam;
  if (!state.is_in_team) state.open.push_back(&slot);
  slot.is_open = true;
  slot.start_ns = std::max(ns, window_.from_ns);
  slot.calls_before_ns = state.calls_ns;
  slot.init_finalize_before_ns = state.init_finalize_ns;
  return &slot;
}

void RankAnalyzer::leave(NameSlot& slot, trace::Ending ending, bool has_ended) {
  slot.category == Category::kCall ? leave_call(slot, ending, has_ended)
                                   : leave_range(slot, ending.ns, has_ended);
}

void RankAnalyzer::leave_range(NameSlot& slot, uint64_t ns, bool has_ended) {
  ThreadState& state = *current_;
  ns -= std::min(ns, slot.start_ns);
  const uint64_t calls_ns = state.calls_ns - slot.calls_before_ns;
  slot.is_open = false;
  slot.time.count += has_ended ? 1 : 0;
  slot.time.total_ns += ns;
  slot.time.calls_ns += calls_ns;
  slot.time.init_finalize_ns += state.init_finalize_ns - slot.init_finalize_before_ns;
  if (slot.category == Category::kAnnotation) {
    if (state.open.back() == &slot) return state.open.pop_back();
    std::erase(state.open, &slot);
    return;
  }

  state.is_in_team = false;
  rank_.calls_in_teams_ns += calls_ns;
  const auto add_to = [&](RangeTime& time) {
    time.teams[slot.name] += ns;
    time.calls_in_teams_ns += calls_ns;
  };
  add_to(slot.time);
  for (NameSlot* around : state.open) add_to(around->time);
}

void RankAnalyzer::leave_call(NameSlot& call, trace::Ending ending, bool has_ended) {
  ThreadState& state = *current_;
  state.is_in_call = false;
  const uint64_t end_ns = std::max({ending.ns, state.call_start_ns, window_.from_ns});
  const uint64_t ns = end_ns - std::max(state.call_start_ns, window_.from_ns);
  const bool is_whole = has_ended && state.call_start_ns >= window_.from_ns;
  rank_.communicates = true;
  rank_.uses_mpi |= !call.is_of_group;
  // A program may make its default group again and again.
  const bool is_restart = call.is_of_group && (rank_.start.is_seen() || state.calls_ns != 0);
  if ((call.role == Role::kJobStart && !is_restart) || call.role == Role::kJobEnd) [[unlikely]] {
    BoundaryCall& boundary = call.role == Role::kJobStart ? rank_.start : rank_.end;
    boundary.merge({state.call_start_ns, end_ns});
    state.init_finalize_ns += state.is_main ? ns : 0;
    state.begun_ns = end_ns;
    if (call.role == Role::kJobEnd && has_ended)
      note_collective(mpi::kWorld, 0, job_->size, Endpoint::Type::kJobEnd);
  } else {
    state.calls_ns += ns;
    if (ending.unfinished && state.is_main) rank_.stuck_in = call.name;
  }

  const bool goes_on = follows(state.polling, state.call_start_ns);
  const uint64_t start_ns = goes_on ? state.polling.from_ns : state.call_start_ns;
  if (!goes_on && state.is_main && call.role == Role::kPoll && !state.has_range_since_poll &&
      state.polling.to_ns != 0 && state.polling.to_ns >= state.previous_start_ns) {
    rank_.between_polls_ns += state.call_start_ns - state.polling.to_ns;
  }
  // A brief call has not waited, and one that also receives is judged by that.
  constexpr uint64_t kBriefNs = 10'000;
  if (state.marks == 0 && ns > kBriefNs) wait_for_ended_sends();
  state.ended_sends.clear();
  if (state.marks == 0) {
    if (call.role != Role::kPoll) return;
    state.polling = {start_ns, end_ns};
    state.has_range_since_poll = false;
    return;
  }

  Site& site = site_of(call);
  const bool is_shared = state.marks > 1 || !is_whole;
  for (Endpoint& endpoint : state.endpoints) {
    const bool is_send = endpoint.type() == Endpoint::Type::kSend;
    // Beside other marks, a send is only begun. A call that never ended was cut short by a kill.
    if (state.is_main && !ending.unfinished &&
        (!is_send || state.marks == 1 || (endpoint.who & Endpoint::kEndOfSend) != 0))
      endpoint.who |= Endpoint::kMayWait;
    if (is_shared) endpoint.who |= Endpoint::kShared;
    if (call.is_of_group) endpoint.who |= Endpoint::kOfGroup;
    endpoint.site = site.id;
    endpoint.start_ns = is_send ? state.call_start_ns : start_ns;
    endpoint.call_ns = end_ns - endpoint.start_ns;
    endpoint.since_last_call_ns =
        saturating_sub(endpoint.start_ns, std::max(site.ended_ns, state.begun_ns));
    if (endpoint.type() == Endpoint::Type::kReceive && state.previous_start_ns != 0)
      endpoint.detail = saturating_sub(start_ns, state.previous_start_ns);
    emit(endpoint);
  }
  site.ended_ns = end_ns;
  state.endpoints.clear();
  state.marks = 0;
  state.polling = {0, 0};
}

RankAnalyzer::Site& RankAnalyzer::site_of(NameSlot& call) {
  const NameSlot* within = current_->open.empty() ? nullptr : current_->open.back();
  if (call.site != nullptr && call.site_within == within) return *call.site;
  const NamePair names{call.name, within == nullptr ? nullptr : within->name};
  const auto [entry, is_new] = current_->sites.try_emplace(names);
  if (is_new) account_.sites[entry->second.id = site_id_of(names)] = names;
  call.site_within = within;
  return *(call.site = &entry->second);
}

void RankAnalyzer::mark(const trace::Thread& /*thread*/, const trace::Event& event) {
  const uint64_t* args = event.args;
  const trace::MpiMark& mark = slot_of(*event.label).mark;
  switch (mark.role()) {
    using enum Role;
    case kSend:
      note_message(mark, args, Endpoint::Type::kSend);
      if (job_->has(mark.get(Arg::kPeer, args))) note_open_send(mark.get(Arg::kRequest, args));
      break;
    case kReceive: note_message(mark, args, Endpoint::Type::kReceive); break;
    case kComplete: return note_completion(mark.get(Arg::kRequest, args));
    case kUnsent: cancel_send(mark, args); break;
    case kCollective:
      note_collective(mark.get(Arg::kCommunicator, args), mark.get(Arg::kSequence, args),
                      mark.get(Arg::kSize, args), Endpoint::Type::kCollective);
      break;
    default: return;
  }
  if (current_->is_in_call) return;
  // Its call was not recorded.
  for (Endpoint& endpoint : current_->endpoints) {
    endpoint.start_ns = event.start_ns;
    emit(endpoint);
  }
  current_->endpoints.clear();
  current_->marks = 0;
}

void RankAnalyzer::note_message(const trace::MpiMark& mark, const uint64_t* args,
                                Endpoint::Type type) {
  Traffic& traffic = account_.traffic;
  const bool is_send = type == Endpoint::Type::kSend;
  ++(is_send ? traffic.sent : traffic.received);
  (is_send ? traffic.bytes_sent : traffic.bytes_received) += mark.get(Arg::kBytes, args);
  ++current_->marks;
  if (!job_->has(mark.get(Arg::kPeer, args))) {
    ++traffic.with_absent_ranks;
    return;
  }
  current_->endpoints.push_back({channel_of(mark, args), mark.get(Arg::kSequence, args),
                                 current_->who | static_cast<uint64_t>(type), 0, 0, 0, 0, 0});
}

// For the send that was just noted. A blocking one has the request 0.
void RankAnalyzer::note_open_send(uint64_t request) {
  constexpr size_t kMostOpen = 1024;
  if (request == 0 || !current_->is_main) return;
  const Endpoint& endpoint = current_->endpoints.back();
  current_->open_sends.resize(kMostOpen);
  current_->open_sends[request % kMostOpen] = {request, endpoint.channel, endpoint.sequence};
}

void RankAnalyzer::note_completion(uint64_t request) {
  const std::vector<OpenSend>& open = current_->open_sends;
  if (open.empty() || !current_->is_in_call) return;
  const OpenSend& send = open[request % open.size()];
  if (send.request == request) current_->ended_sends.push_back(send);
}

void RankAnalyzer::wait_for_ended_sends() {
  const uint64_t who =
      current_->who | Endpoint::kEndOfSend | static_cast<uint64_t>(Endpoint::Type::kSend);
  for (const OpenSend& send : current_->ended_sends)
    current_->endpoints.push_back({send.channel, send.sequence, who, 0, 0, 0, 0, 0});
  current_->marks = current_->ended_sends.size();
}

// The library refused a send of this call.
void RankAnalyzer::cancel_send(const trace::MpiMark& mark, const uint64_t* args) {
  Traffic& traffic = account_.traffic;
  const uint64_t channel = channel_of(mark, args);
  const size_t erased = std::erase_if(current_->endpoints, [&](const Endpoint& endpoint) {
    return endpoint.type() == Endpoint::Type::kSend && endpoint.channel == channel &&
           endpoint.sequence == mark.get(Arg::kSequence, args);
  });
  if (erased == 0) {
    if (job_->has(mark.get(Arg::kPeer, args)) || current_->marks == current_->endpoints.size())
      return;
    --traffic.with_absent_ranks;
  }
  --current_->marks;
  --traffic.sent;
  traffic.bytes_sent -= mark.get(Arg::kBytes, args);
}

uint64_t RankAnalyzer::channel_of(const trace::MpiMark& mark, const uint64_t* args) const {
  const uint64_t rank = process_.rank.number;
  const uint64_t peer = mark.get(Arg::kPeer, args);
  const uint64_t ends = mark.role() == Role::kReceive ? peer << 32 | rank : rank << 32 | peer;
  return mix(mix(mix(job_hash_, ends), mark.get(Arg::kTag, args)),
             mark.get(Arg::kCommunicator, args));
}

void RankAnalyzer::note_collective(uint64_t communicator, uint64_t sequence, uint64_t size,
                                   Endpoint::Type type) {
  if (size <= 1) return;
  ++current_->marks;
  const auto code = static_cast<uint64_t>(type);
  current_->endpoints.push_back(
      {mix(mix(job_hash_, ~code), communicator), sequence, current_->who | code, 0, 0, 0, 0, size});
}

// Consecutive endpoints of a channel go to one bin, where their differences are small. Those of
// large collectives would overfill it.
void RankAnalyzer::emit(const Endpoint& endpoint) {
  constexpr uint64_t kRun = 64;
  const bool is_large = endpoint.type() == Endpoint::Type::kCollective && endpoint.detail > kRun;
  endpoints_.add(mix(endpoint.channel, is_large ? endpoint.sequence : endpoint.sequence / kRun),
                 std::bit_cast<Record>(endpoint));
}

JobAccount& RankAnalyzer::close() {
  if (job_ == nullptr) return account_;
  for (auto& [index, state] : threads_) {
    (state.is_main ? rank_.calls_ns : rank_.other_calls_ns) += state.calls_ns;
    for (auto& [key, slot] : state.slots) {
      if (slot.time.total_ns + slot.time.count != 0) rank_.ranges[slot.name] = std::move(slot.time);
    }
  }
  account_.ranks[process_.index] = std::move(rank_);
  return account_;
}

}  // namespace furrow::analysis
