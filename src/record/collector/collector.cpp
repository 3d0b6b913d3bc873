#include "record/collector/collector.h"

#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "record/collector/calibration.h"

namespace furrow::collector {
namespace {

constexpr long kNapMs = 20;
constexpr uint64_t kCensusNs = 10'000'000;
// How much is lost if the collector is killed, and shared memory is gone too.
constexpr uint64_t kCheckpointNs = 500'000'000;
constexpr size_t kMaxBufferBytes = 32 << 20;
// Their files stay until a checkpoint, and each search for new rings has to pass over them.
constexpr size_t kMostSpentRings = 128;

void report_unfollowed(const ring::Control& control, trace::StreamWriter& stream) {
  for (const ring::Remark& program : control.unfollowed) {
    if (const auto text = program.detail(); text && program.count != 0)
      stream.notice(Notice::kNotFollowed, 1, *text);
  }
  if (control.more_unfollowed != 0 && control.unfollowed.back().detail())
    stream.notice(Notice::kNotFollowed, 1, "further programs that Furrow could not follow");
}

}  // namespace

Collector::Collector(SessionFolder& session, ring::ClockKind clock, trace::ClockPoint start,
                     trace::StreamWriter& stream, Quota quota)
    : session_(session),
      control_(session.control()),
      clock_(clock),
      start_(start),
      destination_{.stream = stream, .journal = &journal_},
      quota_(std::move(quota)),
      last_search_(start.ticks) {
  stream.cap_at(quota_.cap());
  checkpoint();  // so that even the first chunk of events has a clock before it
}

void Collector::work() {
  control_.collector_bell.sleep(kNapMs);
  const uint64_t now_ns = ring::monotonic_ns();
  const uint32_t flushes_asked = control_.requests.flushes_asked;
  const bool is_checkpoint_due = now_ns >= next_checkpoint_ns_;
  is_checkpoint_due ? adopt_all_rings() : adopt_new_rings();
  destination_.latest_point = calibrate(clock_);
  control_.alive_at = destination_.latest_point.ticks;
  if (now_ns >= next_census_ns_) {
    next_census_ns_ = now_ns + kCensusNs;
    retire_ended_processes();
  }
  drain();
  obey_requests();

  size_t buffered = 0;
  for (const auto& [number, process] : processes_) buffered += process.buffer_bytes();
  if (is_checkpoint_due || buffered > kMaxBufferBytes ||
      spent_rings_.size() > kMostSpentRings + processes_.size() ||
      flushes_asked != control_.requests.flushes_done) {
    checkpoint();
    control_.requests.flushes_done = flushes_asked;
  }
}

void Collector::drain() {
  // One round of many busy rings can hold far more than the journal or a part should.
  const auto between_rings = [this] {
    if (quota_.wants_new_part(destination_.stream, destination_.latest_point.ns)) {
      checkpoint();
    } else if (journal_.is_full()) {
      flush();
      take_snapshot();
    }
    if (hold_ != Hold::kFull && quota_.is_spent(destination_.stream)) hold(Hold::kFull);
  };
  for (auto& [number, process] : processes_) process.drain(between_rings);
}

// The rings have just been read, so what they get from here on came after the request.
void Collector::obey_requests() {
  const uint32_t wanted = control_.requests.pause;
  if (wanted == switch_obeyed_) return;
  switch_obeyed_ = wanted;
  if (hold_ != Hold::kFull) hold(ring::is_on(wanted) ? Hold::kPaused : Hold::kNone);
}

// A thread learns of it only when it next leaves its quick path. Until then its events are left out
// here.
void Collector::hold(Hold hold) {
  hold_ = hold;
  destination_.is_held = hold != Hold::kNone;
  if (hold == Hold::kFull) destination_.stream.notice(Notice::kMaxSize, 1);
  ++holds_;
  flush();
  take_snapshot();
  publish_hold();
}

void Collector::publish_hold() {
  control_.hold = ring::switch_word(holds_, destination_.is_held);
  control_.requests.is_full = hold_ == Hold::kFull ? 1 : 0;
}

bool Collector::has_running_processes() const {
  return std::ranges::any_of(processes_,
                             [](const auto& entry) { return entry.second.is_running(); });
}

void Collector::adopt_new_rings() {
  const Ticks now = ring::read_clock(clock_);
  const uint32_t ready = control_.rings_ready;
  if (std::exchange(rings_ready_, ready) != ready) {
    for (const std::string& name : session_.ring_names()) {
      if (adopted_.insert(name).second) adopt(name);
    }
  }
  last_search_ = now;
}

void Collector::adopt_all_rings() {
  rings_ready_ = control_.rings_ready - 1;
  adopt_new_rings();
}

void Collector::adopt(const std::string& name) {
  try {
    auto file = std::make_unique<RingFile>(session_.path() / name);
    ring::Owner owner = file->header().owner;
    const auto namesake = processes_.find(owner.process);
    if (!owner.is_intact() ||
        (namesake != processes_.end() && namesake->second.pid() != owner.pid)) {
      // Its number was overwritten. It must neither end with another process, nor keep one alive.
      if (!owner.is_intact()) owner = {};
      owner.process = static_cast<uint32_t>(trace::checksum(name)) | 1U << 31;
      destination_.stream.notice(Notice::kRingDamaged, 1);
    }
    const auto [entry, is_new] = processes_.try_emplace(
        owner.process, trace::Origin{.process = owner.process, .pid = owner.pid}, clock_,
        destination_);
    if (is_new) entry->second.introduce(owner, start_.ticks);
    entry->second.add_ring(std::move(file), last_search_);
  } catch (const Error& error) {
    destination_.stream.notice(Notice::kRingUnreadable, 1, error.what());
  }
}

void Collector::retire_ended_processes() {
  std::vector<uint32_t> ended;
  for (const auto& [number, process] : processes_) {
    if (!process.is_running()) ended.push_back(number);
  }
  if (ended.empty()) return;
  const Ticks now = ring::read_clock(clock_);
  adopt_all_rings();  // one may have been killed between making a ring and counting it
  const bool keeps_starts = session_.can_afford_spares();
  for (const uint32_t number : ended) {
    processes_.at(number).drain();
    journal_.add({.kind = Journal::Entry::Kind::kProcessEnd, .process = number, .time = now});
    retire(number, now, keeps_starts);
  }
}

void Collector::retire(uint32_t number, Ticks time, bool keeps_starts) {
  const size_t kept_bytes = keeps_starts ? ring::kSmallestRingBytes : 0;
  std::ranges::move(processes_.at(number).finish(time, kept_bytes),
                    std::back_inserter(spent_rings_));
  processes_.erase(number);
}

void Collector::write_clock() {
  // Two points close together would give a poor rate.
  constexpr uint64_t kShortestBaseNs = 200'000;
  trace::ClockPoint point = calibrate(clock_);
  while (point.ns < start_.ns + kShortestBaseNs) point = calibrate(clock_);
  destination_.stream.clock(start_, point);
  destination_.first_point = start_;
  destination_.latest_point = point;
}

void Collector::write_notices() {
  trace::StreamWriter& stream = destination_.stream;
  const bool is_intact = control_.canary == ring::kProtocol &&
                         std::ranges::all_of(control_.remarks, &ring::Remark::is_intact);
  counts_.report(control_.counts, is_intact, stream);
  if (destination_.held_events != 0)
    stream.notice(Notice::kPaused, std::exchange(destination_.held_events, 0));
  for (size_t index = 0; index < control_.remarks.size(); ++index) {
    const ring::Remark& remark = control_.remarks[index];
    const auto detail = remarks_written_[index] ? std::nullopt : remark.detail();
    if (!detail) continue;
    remarks_written_[index] = true;
    stream.notice(remark.notice, 1, *detail);
  }
}

void Collector::flush() {
  for (auto& [number, process] : processes_) process.flush();
  write_notices();
  destination_.builder.flush();
}

void Collector::checkpoint() {
  // A full trace must not grow by its clock and its counts for a week.
  constexpr uint64_t kSlowerWhenFull = 7'200;
  const uint64_t now_ns = ring::monotonic_ns();
  next_checkpoint_ns_ = now_ns + kCheckpointNs * (hold_ == Hold::kFull ? kSlowerWhenFull : 1);
  write_clock();
  samples_.take_new(session_.path(), destination_);
  flush();
  if (quota_.wants_new_part(destination_.stream, now_ns)) {
    begin_part();
  } else if (journal_.has_outgrown_snapshot() || !spent_rings_.empty() ||
             now_ns >= next_snapshot_ns_) {
    take_snapshot();
  }
}

// A part says again all that its events need, so that those before it can go.
void Collector::begin_part() {
  quota_.begin_part(destination_.stream, destination_.latest_point);
  destination_.stream.clock(start_, destination_.latest_point);
  destination_.builder.forget_stacks();
  samples_.forget_descriptions();
  for (auto& [number, process] : processes_) process.describe_again();
  flush();
  take_snapshot();
  quota_.delete_old_parts(destination_.latest_point.ns);
}

void Collector::finish(trace::Outcome outcome) {
  const Ticks now = ring::read_clock(clock_);
  write_clock();
  finish(outcome, now);
}

void Collector::finish_at_last_sign_of_life() {
  // A reading of the clock now would stretch the trace to now.
  const trace::ClockPoint now = destination_.latest_point;
  const Ticks time =
      std::clamp(control_.alive_at.load(), start_.ticks, std::max(now.ticks, start_.ticks));
  const double share =
      static_cast<double>(time - start_.ticks) / static_cast<double>(now.ticks - start_.ticks + 1);
  destination_.stream.clock(
      start_,
      {time, start_.ns + static_cast<uint64_t>(share * static_cast<double>(now.ns - start_.ns))});
  finish({}, time);
}

void Collector::finish(trace::Outcome outcome, Ticks time) {
  adopt_all_rings();
  while (!processes_.empty()) {
    processes_.begin()->second.drain();
    retire(processes_.begin()->first, time);
  }
  samples_.take_new(session_.path(), destination_);
  write_notices();
  report_unfollowed(control_, destination_.stream);
  report_start_costs(control_.start_costs, destination_.stream);
  if (session_.was_deleted()) destination_.stream.notice(Notice::kSessionDeleted, 1);
  trace::Cost cost = measure_cost(clock_);
  cost.collector_ns += samples_.sampler_ns();
  destination_.builder.finish(outcome, time, cost);
}

}  // namespace furrow::collector
