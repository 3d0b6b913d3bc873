#include "record/collector/devices.h"

#include <algorithm>

namespace furrow::collector {

void Devices::launch(Work work, const ring::LaunchRecord& launch, const Name& name,
                     ThreadRecord& thread, Ticks time) {
  OpenWork& open = open_[launch.ticket];
  tracks_.set_label(work, name.text(), thread.track().launch_tags());
  tracks_.note_stream(work.queue, launch.stream);
  work.set_cause(launch.correlation, thread.track().origin().tid);
  work.start = open.work.start;  // if its completion was read first
  work.end = open.work.end;
  open.work = std::move(work);
  open.launched = time;
  retire_if_whole(launch.ticket, open);
}

void Devices::complete(const ring::CompletionRecord& completion, Ticks time) {
  OpenWork& open = open_[completion.ticket];
  open.fate = OpenWork::Fate::kCompleted;
  open.work.end = std::min(destination_.ticks_at(completion.end_ns), time);
  open.work.start = std::min(destination_.ticks_at(completion.start_ns), open.work.end);
  retire_if_whole(completion.ticket, open);
}

void Devices::withdraw(uint64_t ticket) {
  OpenWork& open = open_[ticket];
  open.fate = OpenWork::Fate::kWithdrawn;
  retire_if_whole(ticket, open);
}

void Devices::retire_if_whole(uint64_t ticket, OpenWork& open) {
  Work& work = open.work;
  if (!work.label || open.fate == OpenWork::Fate::kUnknown) return;
  // A device's clock is matched to the host's only so well.
  work.start = std::max(work.start, open.launched);
  work.end = std::max(work.end, work.start);
  if (open.fate == OpenWork::Fate::kCompleted) joined_.push_back(std::move(work));
  open_.erase(ticket);
}

void Devices::write(const Work& work) {
  // Work that ran back to back can seem to overlap a little, once its times have changed clocks.
  constexpr uint64_t kJitterNs = 1000;
  const trace::ClockPoint& now = destination_.latest_point;
  tracks_.write(work, destination_.ticks_at(now.ns + kJitterNs) - now.ticks);
}

void Devices::note_cause(const ring::CauseRecord& cause, ThreadRecord& thread, Ticks time) {
  causes_.add(cause, time, thread.track().origin().tid, thread.track().launch_tags());
}

void Devices::add_report(const Report& report, const Name* name) {
  const Causes::Cause* cause = causes_.answer(report.cause_id);
  if (name == nullptr) return;
  if (cause != nullptr) return join(report, name->text(), *cause);
  new_orphans_.emplace_back(report, name->text());
}

void Devices::join(const Report& report, std::string_view text, const Causes::Cause& cause) {
  if (!cause.is_wanted) return;
  Work work = report.work;
  tracks_.set_label(work, text, cause.tags ? *cause.tags : std::string_view());
  work.set_cause(cause.correlation, cause.tid);
  const auto placed = [&](uint64_t ns) {
    return std::max(std::min(destination_.ticks_at(ns), report.time), cause.time);
  };
  if (report.run.end_ns == 0) {
    const Ticks earliest = cause.time != 0 ? cause.time : report.time;
    const Ticks launched = report.run.start_ns != 0 ? placed(report.run.start_ns) : earliest;
    open_[++last_own_ticket_] = {std::move(work), launched};
    return;
  }
  work.end = placed(report.run.end_ns);
  work.start = std::min(placed(report.run.start_ns), work.end);
  held_.emplace(work.start, std::move(work));
}

// A cause is in its ring before its work is in any, so one more reading of all rings finds it.
void Devices::adopt_orphans() {
  for (const auto& [report, text] : orphans_) {
    const Causes::Cause* cause = causes_.answer(report.cause_id);
    join(report, text,
         cause != nullptr ? *cause : Causes::Cause{.is_wanted = report.run.is_wanted_now != 0});
  }
  orphans_.clear();
  orphans_.swap(new_orphans_);
}

void Devices::release_held(Ticks until) {
  constexpr size_t kMostHeld = 1 << 15;
  while (held_.size() > kMostHeld || (!held_.empty() && held_.begin()->first < until)) {
    write(held_.begin()->second);
    held_.erase(held_.begin());
  }
}

const ring::MemoryRecord* Devices::allocation_at(uint64_t address) const {
  constexpr size_t kMostSearched = 4096;
  for (size_t back = 1; back <= std::min(changes_.size(), kMostSearched); ++back) {
    const ring::MemoryRecord& change = changes_[changes_.size() - back].change;
    if (change.address == address && change.is_free == 0) return &change;
  }
  const auto found = allocations_.find(address);
  return found == allocations_.end() ? nullptr : &found->second;
}

void Devices::change_memory(ring::MemoryRecord change, const Name* name, ThreadRecord& thread,
                            Ticks time) {
  if (const auto* allocation = change.is_free != 0 ? allocation_at(change.address) : nullptr) {
    change.bytes = allocation->bytes;
    change.device = allocation->device;
  }
  // An address can be given out again before the call that freed it has returned.
  changes_.push_back({change.is_free != 0 ? std::min(change.began, time) : time, change});
  if (name == nullptr) return;
  tracks_.change_memory(thread.track(), name->text(),
                        {{}, change.device, change.address, change.bytes, change.correlation},
                        std::min(change.began, time), time);
}

void Devices::count_memory(const TimedChange& timed) {
  if (const auto earlier = allocations_.extract(timed.change.address))
    tracks_.count_memory(earlier.mapped().device, -earlier.mapped().bytes, timed.time);
  if (timed.change.is_free != 0) return;
  allocations_.emplace(timed.change.address, timed.change);
  tracks_.count_memory(timed.change.device, timed.change.bytes, timed.time);
}

void Devices::settle() {
  // Reports come in batches, and those of two threads that share a queue are out of order.
  constexpr uint64_t kHeldNs = 500'000'000;
  adopt_orphans();
  release_held(destination_.ticks_at(destination_.latest_point.ns - kHeldNs));

  std::ranges::sort(joined_, {}, [](const Work& work) { return std::pair(work.start, work.end); });
  for (Work& work : joined_) write(work);
  joined_.clear();

  std::ranges::sort(changes_, {}, &TimedChange::time);
  for (const TimedChange& change : changes_) count_memory(change);
  changes_.clear();
}

// The first that a queue never finished is taken to have run since it could, and the rest never to
// have begun.
void Devices::finish(Ticks time) {
  settle();
  adopt_orphans();
  release_held(~Ticks{0});
  if (const uint64_t count = causes_.count_after_last_answer(); count != 0)
    destination_.stream.notice(Notice::kNeverReported, count);

  std::map<uint64_t, Work*> unfinished;
  for (auto& [ticket, open] : open_) {
    open.work.start = open.launched;
    if (open.work.label) unfinished.emplace(ticket, &open.work);
  }
  std::set<trace::TrackId> stuck;
  for (const auto& [ticket, work] : unfinished)
    tracks_.write_unfinished(*work, time, stuck.insert(work->queue).second ? 0 : ticket);
  open_.clear();
}

}  // namespace furrow::collector
