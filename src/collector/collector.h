#pragma once

#include <bitset>
#include <filesystem>
#include <map>
#include <string>
#include <unordered_set>
#include <vector>

#include "collector/session_folder.h"
#include "collector/traced_process.h"
#include "trace/stream_writer.h"

namespace furrow::collector {

// Moves everything from a session's rings into a stream.
class Collector {
 public:
  // `start` is from before the program was started.
  Collector(const SessionFolder& session, ring::ClockKind clock, trace::ClockPoint start,
            trace::StreamWriter& stream);

  // Sleeps until a thread calls or a moment has passed, then makes one round of all rings.
  void work();

  [[nodiscard]] bool has_processes() const { return !processes_.empty(); }
  // As opposed to being gone and not yet noticed.
  [[nodiscard]] bool has_running_processes() const;

  void finish(trace::Outcome outcome);

 private:
  void adopt_new_rings();
  void adopt(const std::filesystem::path& path);
  void retire_ended_processes();
  void write_clock();
  void checkpoint();

  const SessionFolder& session_;
  ring::Control& control_;
  ring::ClockKind clock_;
  trace::ClockPoint start_;
  Destination destination_;
  std::map<uint32_t, TracedProcess> processes_;
  std::unordered_set<std::string> adopted_;
  uint32_t rings_ready_ = 0;
  Ticks last_search_;
  uint64_t next_census_ns_ = 0;
  uint64_t next_checkpoint_ns_ = 0;
  CountReporter counts_;
  std::bitset<std::tuple_size_v<decltype(ring::Control::remarks)>> remarks_written_;
};

}  // namespace furrow::collector
