#pragma once

#include <bitset>
#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/process_status.h"
#include "record/collector/quota.h"
#include "record/collector/sample_intake.h"
#include "record/collector/session_folder.h"
#include "record/collector/traced_process.h"
#include "trace/write/stream_writer.h"

namespace furrow::collector {

// Moves everything from a session's rings into a stream.
class Collector {
 public:
  // `start` is from before the program was started.
  Collector(SessionFolder& session, ring::ClockKind clock, trace::ClockPoint start,
            trace::StreamWriter& stream, Quota quota = {});

  // Goes on where a killed one left off, with a `stream` that has no file yet. `path` is where the
  // stream is now. Throws an Error, having changed nothing, if that cannot be done.
  Collector(SessionFolder& session, trace::StreamWriter& stream, const std::filesystem::path& path);

  // Sleeps until a thread calls or a moment has passed, then makes one round of all rings.
  void work();

  [[nodiscard]] bool has_processes() const { return !processes_.empty(); }
  // As opposed to being gone and not yet noticed.
  [[nodiscard]] bool has_running_processes() const;
  [[nodiscard]] bool has_sampler() const { return ProcessStatus(control_.sampler).is_alive(); }

  void finish(trace::Outcome outcome);
  // For a recording that died some time ago: it ends when it was last known to be alive.
  void finish_at_last_sign_of_life();

  // For snapshots.
  void serialize(auto& archive);

 private:
  enum class Hold : uint8_t { kNone, kPaused, kFull };

  void adopt_new_rings();
  // Also finds those that the count in shared memory does not tell of.
  void adopt_all_rings();
  void adopt(const std::string& name);
  void retire_ended_processes();
  void retire(uint32_t number, Ticks time, bool keeps_starts = false);
  void drain();
  void obey_requests();
  void hold(Hold hold);
  void publish_hold();
  void write_clock();
  void write_notices();
  // Puts all that has been read into the file.
  void flush();
  void checkpoint();
  void begin_part();
  void finish(trace::Outcome outcome, Ticks time);

  // In snapshot.cpp.
  void take_snapshot();
  void replay_journal();

  SessionFolder& session_;
  ring::Control& control_;
  ring::ClockKind clock_{};
  trace::ClockPoint start_;
  Journal journal_{session_.path()};
  Destination destination_;
  Quota quota_;
  SampleIntake samples_;
  std::map<uint32_t, TracedProcess> processes_;
  std::set<std::string> adopted_;
  std::vector<std::string> spent_rings_;  // kept until a snapshot does without them
  uint32_t rings_ready_ = 0;
  Ticks last_search_ = 0;
  uint64_t next_census_ns_ = 0;
  uint64_t next_checkpoint_ns_ = 0;
  uint64_t next_snapshot_ns_ = 0;
  Hold hold_ = Hold::kNone;
  uint32_t switch_obeyed_ = 0;
  uint32_t holds_ = 0;  // changes of `hold_`, and resumptions
  CountReporter counts_;
  std::bitset<std::tuple_size_v<ring::Remarks>> remarks_written_;
};

}  // namespace furrow::collector
