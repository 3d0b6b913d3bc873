#include "analysis/ranks/rank_keeper.h"

#include <algorithm>

#include "model/mpi.h"

namespace furrow::analysis {
namespace {

using Arg = trace::MpiMark::Arg;

// The same wherever the trace is read. Short, since it is stored with most halves.
uint64_t id_of(const PlacePair& site) {
  const auto hash = [](const Place* place) {
    return place == nullptr ? 0 : mix(trace::checksum(place->name), trace::checksum(place->domain));
  };
  return mix(mix(1, hash(site.first)), hash(site.second)) >> 17;
}

// Whether a call goes on with the asking, with no work between.
bool follows(trace::Window polling, uint64_t start_ns) {
  constexpr uint64_t kLoopNs = 2'000;
  return polling.to_ns != 0 && start_ns <= polling.to_ns + kLoopNs + polling.length() / 16;
}

}  // namespace

RankKeeper::RankKeeper(Plan& plan, const trace::Share& share, size_t bins)
    : plan_(plan), window_(share.window), process_(*share.process), halves_(bins) {
  if (plan.roster.lead_of(process_) == nullptr) return;
  job_ = &plan.roster.jobs()[plan.roster.job_of(process_)];
  job_hash_ = mix(1, plan.roster.job_of(process_));
}

void RankKeeper::next_chunk(const trace::Thread& thread) {
  const auto [entry, is_new] = threads_.try_emplace(thread.index);
  current_ = &entry->second;
  if (!is_new) return;
  current_->is_lead = &thread == plan_.roster.lead_of(process_);
  current_->who = thread.index << Half::kThreadShift;
  current_->begun_ns = window_.clamp(thread.chunks.front().first_ns);
}

RankKeeper::Known& RankKeeper::meet(const trace::Label& label) {
  constexpr size_t kMostNames = 2048;  // so that a name for every range costs no memory
  const Role role = role_of(*label.operation);
  auto& known = current_->known;
  Sort sort = Sort::kOther;
  if (is_mpi(role)) {
    sort = Sort::kCall;
  } else if (current_->is_lead && role == Role::kTeam) {
    sort = Sort::kTeam;
  } else if (current_->is_lead && is_programs_own(label.operation->domain)) {
    sort = Sort::kAnnotation;
  }
  if (job_ == nullptr || sort == Sort::kOther) return known[""];

  key_.assign(label.operation->domain).append(1, '\0').append(label.name);
  if (const auto found = known.find(key_); found != known.end()) return found->second;
  if (sort == Sort::kAnnotation && known.size() >= kMostNames) return known[""];
  return known[key_] = {&plan_.places[{label.name, label.operation->domain, role}], role, sort,
                        trace::MpiMark(label), trace::RequestMark(label)};
}

// Returns null for a range that counts as a part of the one around it.
RankKeeper::Known* RankKeeper::enter(Known& known, uint64_t ns) {
  ThreadState& state = *current_;
  if (state.is_in_call) return nullptr;
  if (known.sort == Sort::kCall) {
    state.is_in_call = true;
    state.previous_start_ns = std::exchange(state.call_start_ns, ns);
    return &known;
  }
  state.has_range_since_poll = true;
  if (state.is_in_team || known.is_open) return nullptr;
  state.is_in_team = known.sort == Sort::kTeam;
  if (!state.is_in_team) state.open.push_back(&known);
  known.is_open = true;
  known.start_ns = std::max(ns, window_.from_ns);
  known.calls_before_ns = state.calls_ns;
  known.bookends_before_ns = state.bookends_ns;
  return &known;
}

void RankKeeper::leave(Known& known, trace::Ending ending, bool has_ended) {
  known.sort == Sort::kCall ? leave_call(known, ending, has_ended)
                            : leave_range(known, ending.ns, has_ended);
}

void RankKeeper::leave_range(Known& known, uint64_t ns, bool has_ended) {
  ThreadState& state = *current_;
  ns -= std::min(ns, known.start_ns);
  const uint64_t calls_ns = state.calls_ns - known.calls_before_ns;
  known.is_open = false;
  known.time.count += has_ended ? 1 : 0;
  known.time.total_ns += ns;
  known.time.calls_ns += calls_ns;
  known.time.bookends_ns += state.bookends_ns - known.bookends_before_ns;
  if (known.sort == Sort::kAnnotation) {
    if (state.open.back() == &known) return state.open.pop_back();
    std::erase(state.open, &known);
    return;
  }

  state.is_in_team = false;
  rank_.calls_in_teams_ns += calls_ns;
  const auto add_to = [&](RangeTime& time) {
    time.teams[known.place] += ns;
    time.calls_in_teams_ns += calls_ns;
  };
  add_to(known.time);
  for (Known* around : state.open) add_to(around->time);
}

void RankKeeper::leave_call(Known& call, trace::Ending ending, bool has_ended) {
  ThreadState& state = *current_;
  state.is_in_call = false;
  const uint64_t end_ns = std::max({ending.ns, state.call_start_ns, window_.from_ns});
  const uint64_t ns = end_ns - std::max(state.call_start_ns, window_.from_ns);
  const bool is_whole = has_ended && state.call_start_ns >= window_.from_ns;
  rank_.uses_mpi = true;
  if (call.role == Role::kJobStart || call.role == Role::kJobEnd) [[unlikely]] {
    Bookend& bookend = call.role == Role::kJobStart ? rank_.start : rank_.end;
    bookend.merge({state.call_start_ns, end_ns});
    state.bookends_ns += state.is_lead ? ns : 0;
    state.begun_ns = end_ns;
    if (call.role == Role::kJobEnd && has_ended)
      note_collective(mpi::kWorld, 0, job_->size, Half::Type::kJobEnd);
  } else {
    state.calls_ns += ns;
    if (ending.unfinished && state.is_lead) rank_.stuck_in = call.place;
  }

  const bool goes_on = follows(state.polling, state.call_start_ns);
  const uint64_t start_ns = goes_on ? state.polling.from_ns : state.call_start_ns;
  if (!goes_on && state.is_lead && call.role == Role::kPoll && !state.has_range_since_poll &&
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
  for (Half& half : state.halves) {
    const bool is_send = half.type() == Half::Type::kSend;
    // Beside other marks, a send is only begun. A call that never ended was cut short by a kill.
    if (state.is_lead && !ending.unfinished &&
        (!is_send || state.marks == 1 || (half.who & Half::kEndOfSend) != 0))
      half.who |= Half::kMayWait;
    if (is_shared) half.who |= Half::kShared;
    half.site = site.id;
    half.start_ns = is_send ? state.call_start_ns : start_ns;
    half.call_ns = end_ns - half.start_ns;
    half.lead_up_ns =
        half.start_ns - std::min(half.start_ns, std::max(site.ended_ns, state.begun_ns));
    if (half.type() == Half::Type::kReceive && state.previous_start_ns != 0)
      half.detail = start_ns - std::min(start_ns, state.previous_start_ns);
    post(half);
  }
  site.ended_ns = end_ns;
  state.halves.clear();
  state.marks = 0;
  state.polling = {0, 0};
}

RankKeeper::Site& RankKeeper::site_of(Known& call) {
  const Known* within = current_->open.empty() ? nullptr : current_->open.back();
  if (call.site != nullptr && call.site_within == within) return *call.site;
  const PlacePair places{call.place, within == nullptr ? nullptr : within->place};
  const auto [entry, is_new] = current_->sites.try_emplace(places);
  if (is_new) ledger_.sites[entry->second.id = id_of(places)] = places;
  call.site_within = within;
  return *(call.site = &entry->second);
}

void RankKeeper::mark(const trace::Thread& /*thread*/, const trace::Event& event) {
  const uint64_t* args = event.args;
  const Known& known = known_of(*event.label);
  const trace::MpiMark& mark = known.mark;
  if (known.request.kind() == trace::RequestMark::Kind::kComplete)
    return note_completion(known.request.request(args));
  switch (mark.kind()) {
    using enum trace::MpiMark::Kind;
    case kSend:
      note_message(mark, args, Half::Type::kSend);
      if (job_->has(mark.get(Arg::kPeer, args))) note_open_send(known.request.request(args));
      break;
    case kReceive: note_message(mark, args, Half::Type::kReceive); break;
    case kUnsent: take_back(mark, args); break;
    case kCollective:
      note_collective(mark.get(Arg::kCommunicator, args), mark.get(Arg::kSequence, args),
                      mark.get(Arg::kSize, args), Half::Type::kCollective);
      break;
    default: return;
  }
  if (current_->is_in_call) return;
  // Its call was not recorded.
  for (Half& half : current_->halves) {
    half.start_ns = event.start_ns;
    post(half);
  }
  current_->halves.clear();
  current_->marks = 0;
}

void RankKeeper::note_message(const trace::MpiMark& mark, const uint64_t* args, Half::Type type) {
  Traffic& traffic = ledger_.traffic;
  const bool is_send = type == Half::Type::kSend;
  ++(is_send ? traffic.sent : traffic.received);
  (is_send ? traffic.bytes_sent : traffic.bytes_received) += mark.get(Arg::kBytes, args);
  ++current_->marks;
  if (!job_->has(mark.get(Arg::kPeer, args))) {
    ++traffic.with_absent_ranks;
    return;
  }
  current_->halves.push_back({channel_of(mark, args), mark.get(Arg::kSequence, args),
                              current_->who | static_cast<uint64_t>(type), 0, 0, 0, 0, 0});
}

// It is the latest half. Its request is 0 if it is blocking.
void RankKeeper::note_open_send(uint64_t request) {
  constexpr size_t kMostOpen = 1024;
  if (request == 0 || !current_->is_lead) return;
  const Half& half = current_->halves.back();
  current_->open_sends.resize(kMostOpen);
  current_->open_sends[request % kMostOpen] = {request, half.channel, half.sequence};
}

void RankKeeper::note_completion(uint64_t request) {
  const std::vector<OpenSend>& open = current_->open_sends;
  if (open.empty() || !current_->is_in_call) return;
  const OpenSend& send = open[request % open.size()];
  if (send.request == request) current_->ended_sends.push_back(send);
}

void RankKeeper::wait_for_ended_sends() {
  const uint64_t who = current_->who | Half::kEndOfSend | static_cast<uint64_t>(Half::Type::kSend);
  for (const OpenSend& send : current_->ended_sends)
    current_->halves.push_back({send.channel, send.sequence, who, 0, 0, 0, 0, 0});
  current_->marks = current_->ended_sends.size();
}

// The library refused a send of this call.
void RankKeeper::take_back(const trace::MpiMark& mark, const uint64_t* args) {
  Traffic& traffic = ledger_.traffic;
  const uint64_t channel = channel_of(mark, args);
  const size_t erased = std::erase_if(current_->halves, [&](const Half& half) {
    return half.type() == Half::Type::kSend && half.channel == channel &&
           half.sequence == mark.get(Arg::kSequence, args);
  });
  if (erased == 0) {
    if (job_->has(mark.get(Arg::kPeer, args)) || current_->marks == current_->halves.size()) return;
    --traffic.with_absent_ranks;
  }
  --current_->marks;
  --traffic.sent;
  traffic.bytes_sent -= mark.get(Arg::kBytes, args);
}

uint64_t RankKeeper::channel_of(const trace::MpiMark& mark, const uint64_t* args) const {
  const uint64_t rank = process_.rank.number;
  const uint64_t peer = mark.get(Arg::kPeer, args);
  const uint64_t ends =
      mark.kind() == trace::MpiMark::Kind::kReceive ? peer << 32 | rank : rank << 32 | peer;
  return mix(mix(mix(job_hash_, ends), mark.get(Arg::kTag, args)),
             mark.get(Arg::kCommunicator, args));
}

void RankKeeper::note_collective(uint64_t communicator, uint64_t sequence, uint64_t size,
                                 Half::Type type) {
  if (size <= 1) return;
  ++current_->marks;
  const auto code = static_cast<uint64_t>(type);
  current_->halves.push_back(
      {mix(mix(job_hash_, ~code), communicator), sequence, current_->who | code, 0, 0, 0, 0, size});
}

// Neighbours in a channel go to one bin, where they pack well, unless that would crowd it.
void RankKeeper::post(const Half& half) {
  constexpr uint64_t kRun = 64;
  const bool is_crowd = half.type() == Half::Type::kCollective && half.detail > kRun;
  halves_.add(mix(half.channel, is_crowd ? half.sequence : half.sequence / kRun),
              std::bit_cast<Record>(half));
}

JobLedger& RankKeeper::close() {
  if (job_ == nullptr) return ledger_;
  for (auto& [index, state] : threads_) {
    (state.is_lead ? rank_.calls_ns : rank_.other_calls_ns) += state.calls_ns;
    for (auto& [key, known] : state.known) {
      if (known.time.total_ns + known.time.count != 0)
        rank_.ranges[known.place] = std::move(known.time);
    }
  }
  ledger_.ranks[process_.index] = std::move(rank_);
  return ledger_;
}

}  // namespace furrow::analysis
