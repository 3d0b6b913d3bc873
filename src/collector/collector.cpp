#include "collector/collector.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "collector/calibration.h"

namespace furrow::collector {
namespace {

constexpr long kNapMs = 20;
constexpr uint64_t kCensusNs = 10'000'000;
// How much is lost if the collector is killed too.
constexpr uint64_t kCheckpointNs = 500'000'000;
constexpr size_t kMaxBufferBytes = 32 << 20;

}  // namespace

Collector::Collector(const SessionFolder& session, ring::ClockKind clock, trace::ClockPoint start,
                     trace::StreamWriter& stream)
    : session_(session),
      control_(session.control()),
      clock_(clock),
      start_(start),
      destination_{stream},
      last_search_(start.ticks) {
  checkpoint();  // so that even the first chunk of events has a clock before it
}

void Collector::work() {
  control_.collector_bell.sleep(kNapMs);
  const uint64_t now_ns = ring::monotonic_ns();
  adopt_new_rings();
  if (now_ns >= next_census_ns_) {
    next_census_ns_ = now_ns + kCensusNs;
    retire_ended_processes();
  }
  size_t buffered = 0;
  destination_.latest_point = calibrate(clock_);
  for (auto& [number, process] : processes_) {
    process.drain();
    buffered += process.buffer_bytes();
  }
  if (now_ns >= next_checkpoint_ns_ || buffered > kMaxBufferBytes) checkpoint();
}

bool Collector::has_running_processes() const {
  return std::ranges::any_of(processes_,
                             [](const auto& entry) { return entry.second.is_running(); });
}

void Collector::adopt_new_rings() {
  const Ticks now = ring::read_clock(clock_);
  const uint32_t ready = control_.rings_ready;
  if (std::exchange(rings_ready_, ready) != ready) {
    std::unordered_set<std::string> present;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(session_.path(), ignored)) {
      std::string name = entry.path().filename();
      if (!name.starts_with(ring::kRingPrefix)) continue;
      if (!adopted_.contains(name)) adopt(entry.path());
      present.insert(std::move(name));
    }
    adopted_ = std::move(present);
  }
  last_search_ = now;
}

void Collector::adopt(const std::filesystem::path& path) {
  try {
    auto file = std::make_unique<RingFile>(path);
    const ring::Owner owner = file->header().owner;
    processes_.try_emplace(owner.process, owner, clock_, start_.ticks, destination_)
        .first->second.add_ring(std::move(file), last_search_);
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
  adopt_new_rings();  // any that they made at the last moment
  for (const uint32_t number : ended) {
    processes_.at(number).finish(now);
    processes_.erase(number);
  }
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

void Collector::checkpoint() {
  next_checkpoint_ns_ = ring::monotonic_ns() + kCheckpointNs;
  trace::StreamWriter& stream = destination_.stream;
  write_clock();
  for (auto& [number, process] : processes_) process.flush();
  counts_.report(control_.counts, stream);
  for (size_t index = 0; index < control_.remarks.size(); ++index) {
    const ring::Remark& remark = control_.remarks[index];
    if (remarks_written_[index] || remark.ready.load(std::memory_order_acquire) == 0) continue;
    remarks_written_[index] = true;
    if (const Notice notice = remark.notice; index_of(notice) < kNotices.size()) {
      stream.notice(notice, 1,
                    {remark.detail.data(), strnlen(remark.detail.data(), remark.detail.size())});
    }
  }
  stream.flush();
}

void Collector::finish(trace::Outcome outcome) {
  const Ticks now = ring::read_clock(clock_);
  adopt_new_rings();
  for (auto& [number, process] : processes_) process.finish(now);
  processes_.clear();
  checkpoint();
  destination_.stream.end(outcome, now, measure_cost(clock_));
}

}  // namespace furrow::collector
