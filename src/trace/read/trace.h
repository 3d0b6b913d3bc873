// Everything about a trace but its events, which `replay` streams. All text is valid UTF-8.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "common/model/notices.h"
#include "common/model/rank.h"
#include "trace/format/format.h"
#include "trace/format/limits.h"
#include "trace/format/membership.h"
#include "trace/format/sample.h"
#include "trace/read/filter.h"
#include "trace/read/timebase.h"

namespace furrow::trace {

class Readers;

// Where a chunk of events or samples is, and what it covers.
struct ChunkEntry {
  uint64_t offset = 0;
  uint64_t first_ns = 0;
  uint64_t last_ns = 0;
  uint32_t payload_bytes = 0;
  uint32_t header_checksum = 0;
  uint32_t events = 0;
  bool may_have_spans = true;
};

// One program image: a process that calls exec is two of these, with one pid.
struct Process {
  size_t index = 0;  // in Trace::processes, or in Trace::sampled_processes
  size_t stream = 0;
  uint32_t pid = 0;
  std::vector<std::string> command;
  uint64_t start_ns = 0;
  uint64_t end_ns = 0;  // its last known time
  std::vector<const Thread*> threads{};
  bool has_ended = false;
  Rank rank{};  // its children, and the images before and after an exec, share it

  const Process* twin = nullptr;  // the same process in Trace's other list, if it is in both

  // Of a sampled one only.
  Sampling sampling{};
  std::vector<ChunkEntry> samples{};

  [[nodiscard]] std::string name() const;
  [[nodiscard]] bool has_thread_in(const Filter& filter) const {
    return std::ranges::any_of(threads, [&](const Thread* each) { return filter.keeps(*each); });
  }
};

struct Thread {
  size_t index = 0;  // in Trace::threads, or in Trace::sampled_threads
  const Process* process = nullptr;
  uint32_t tid = 0;
  std::string name;
  bool has_crossing = false;         // ranges of different domains overlap without nesting
  std::vector<ChunkEntry> chunks{};  // in order of time
  TrackId track{};
  const Thread* twin = nullptr;  // the same thread in Trace's other list, if it is in both
  bool is_sampled = false;       // which list this one is in
  RankSet cpus{};                // that a sampled thread was last allowed; none if not known

  // By its tid, which even a trace that has lost the track's description has.
  [[nodiscard]] bool is_device() const { return tid >= kFirstTrackTid; }

  // Of a device's track: "device 0 (gfx90a)" for the one that is named "device 0 (gfx90a): queue
  // 1".
  [[nodiscard]] std::string device_name() const {
    if (track.queue != 0)
      return name.substr(0, name.find(": queue " + std::to_string(track.queue)));
    return name.substr(0, name.rfind(": "));
  }
};

struct Stream {
  std::filesystem::path path;
  uint64_t bytes = 0;
  Timebase timebase;
  std::unordered_map<uint32_t, Thread*> threads;  // by Origin::thread
  Cost cost{};
  std::string host{};
  size_t reader = 0;  // who reads its events, where several processes share the work
  Membership membership{};
  std::optional<Outcome> outcome{};  // unless it has no end
  uint64_t end_ns = 0;
  bool is_being_written = false;
  std::unordered_map<uint32_t, Thread*> sampled_threads{};  // by Origin::thread
};

// Each node has a clock of its own. All times that a reader gives are on one of them.
struct Clocks {
  uint32_t count = 1;
  // How far two events' times may be wrong against each other. Nothing if that is not known.
  std::optional<uint64_t> error_ns = 0;
};

struct Run {
  std::vector<std::string> command;
  std::string host;
  uint64_t unix_time_ns = 0;
  uint64_t duration_ns = 0;
  Outcome outcome;
};

struct NoticeEntry {
  [[nodiscard]] bool is(Notice notice) const { return key == spec_of(notice).key; }

  std::string key;
  Severity severity{};
  uint64_t count = 0;
  std::string message;
};

struct LostChunk {
  size_t stream;
  uint64_t offset;
  uint32_t events;
  Limit past = Limit::kNone;

  auto operator<=>(const LostChunk&) const = default;
};

// What only reading the events can find.
struct Faults {
  std::set<LostChunk> lost;
  uint64_t stray_ends = 0;
  uint64_t stray_stops = 0;
};

// Told the fraction of the work that is done.
using Progress = std::function<void(double)>;

class Trace {
 public:
  // Throws an Error if `folder` is no trace. Damage is not an error: it becomes a notice.
  explicit Trace(const std::filesystem::path& folder);
  Trace(const std::vector<std::filesystem::path>& paths, Readers&& readers);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;

  // Equal notices are added up.
  void add_notice(NoticeEntry notice);
  void add_notice(Notice notice, uint64_t count, std::string_view detail = "");

  // Replaces the notices of any earlier reading.
  void report(const Faults& found);

  // Readings leave out the processes that another reader has.
  [[nodiscard]] bool is_ours(const Process& process) const {
    return streams[process.stream].reader == reader;
  }

  // Keeps nothing from before `kept_from_ns`.
  void set_filter(Filter wanted) {
    filter = std::move(wanted);
    filter.window.from_ns =
        std::min(std::max(filter.window.from_ns, kept_from_ns), filter.window.to_ns);
  }

  // The part of the recording that the filter keeps.
  [[nodiscard]] Window period() const {
    return {filter.window.clamp(start_ns), filter.window.clamp(end_ns)};
  }

  // A replay can find more damage, so these are final only after one.
  [[nodiscard]] bool is_complete() const { return total(Severity::kDamage) == 0; }
  [[nodiscard]] uint64_t total(Severity severity) const;
  [[nodiscard]] bool has(Notice notice) const;
  // Whether recording was off at times, so that a thread's silence says nothing.
  [[nodiscard]] bool has_holes() const {
    return has(Notice::kPaused) || has(Notice::kOutsideWindow) || has(Notice::kOutsideCapture);
  }

  std::filesystem::path path;  // by which the user knows it
  // Other tools' files, if its streams have just been made from them.
  std::vector<std::filesystem::path> inputs;
  Run run;  // of the first stream
  std::vector<Stream> streams;
  // Those that have events.
  std::deque<Process> processes;
  std::deque<Thread> threads;
  // Those that have samples, which is nearly all that ran. See samples.h.
  std::deque<Process> sampled_processes;
  std::deque<Thread> sampled_threads;
  std::vector<NoticeEntry> notices;
  uint64_t bytes = 0;
  uint64_t events = 0;
  uint64_t samples = 0;
  uint64_t start_ns = 0;  // of the recording
  uint64_t end_ns = 0;
  uint64_t kept_from_ns =
      0;               // where --keep-last has left all streams whole; 0 if it deleted nothing
  uint32_t ranks = 0;  // of the job, with those that were not recorded; 0 if it has none

  Faults faults;  // of the last reading
  size_t reader = 0;
  RankSet left_out;  // by `record --ranks`, as opposed to missing
  Clocks clocks;

  Filter filter;  // every reading obeys it
  uint64_t events_per_share = 1 << 21;

 private:
  void shorten_notices();

  std::vector<NoticeEntry> reported_;
};

}  // namespace furrow::trace
