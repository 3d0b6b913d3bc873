// Everything about a trace but its events, which `replay` streams. All text is valid UTF-8.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/notices.h"
#include "trace/format.h"
#include "trace/timebase.h"

namespace furrow::trace {

// One program image: a process that calls exec is two of these, with one pid.
struct Process {
  size_t index = 0;  // in Trace::processes
  size_t stream = 0;
  uint32_t pid = 0;
  std::vector<std::string> command;
  uint64_t end_ns = 0;  // its last known time

  [[nodiscard]] std::string name() const;
};

struct Thread {
  size_t index = 0;  // in Trace::threads
  const Process* process = nullptr;
  uint32_t tid = 0;
  std::string name;
  bool has_crossing = false;  // ranges of different domains overlap without nesting
};

struct Stream {
  std::filesystem::path path;
  uint64_t bytes = 0;
  Timebase timebase;
  std::unordered_map<uint32_t, Thread*> threads;  // by Origin::thread
};

struct Run {
  std::vector<std::string> command;
  std::string host;
  uint64_t unix_time_ns = 0;
  uint64_t duration_ns = 0;
  Outcome outcome;
};

struct NoticeEntry {
  std::string key;
  Severity severity{};
  uint64_t count = 0;
  std::string message;
};

class Trace {
 public:
  // Throws an Error if `folder` is no trace. Damage is not an error: it becomes a notice.
  explicit Trace(const std::filesystem::path& folder);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;

  // Equal notices are added up.
  void add_notice(NoticeEntry notice);
  void add_notice(Notice notice, uint64_t count, std::string_view detail = "");

  // A replay can find more damage, so these are final only after one.
  [[nodiscard]] bool is_complete() const { return total(Severity::kDamage) == 0; }
  [[nodiscard]] uint64_t total(Severity severity) const;

  Run run;  // of the first stream
  std::vector<Stream> streams;
  std::deque<Process> processes;
  std::deque<Thread> threads;
  std::vector<NoticeEntry> notices;
  uint64_t bytes = 0;
  uint64_t events = 0;
};

}  // namespace furrow::trace
