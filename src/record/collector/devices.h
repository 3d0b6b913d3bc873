// Joins each launch of one process to its completion, which another thread may report and which may
// be read first, and writes the work on its device's tracks.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "record/collector/causes.h"
#include "record/collector/destination.h"
#include "record/collector/thread_record.h"

namespace furrow::collector {

class Devices {
 public:
  using Name = trace::ThreadWriter::Name;
  using Work = trace::DeviceTracks::Work;

  struct Report {
    void serialize(auto& archive) { archive(work, cause_id, run, time); }

    Work work;
    uint64_t cause_id;
    ring::RunRecord run;
    Ticks time;
  };

  Devices(trace::DeviceTracks& tracks, Destination& destination)
      : destination_(destination), tracks_(tracks) {}

  trace::DeviceTracks& tracks() { return tracks_; }

  void launch(Work work, const ring::LaunchRecord& launch, const Name& name, ThreadRecord& thread,
              Ticks time);
  void complete(const ring::CompletionRecord& completion, Ticks time);
  void withdraw(uint64_t ticket);
  // `name` is null if only the total is wanted.
  void change_memory(ring::MemoryRecord change, const Name* name, ThreadRecord& thread, Ticks time);

  // For work that is told of only afterwards. `name` is null if the user does not want it.
  void note_cause(const ring::CauseRecord& cause, ThreadRecord& thread, Ticks time);
  void add_report(const Report& report, const Name* name);
  void close_reports(Ticks time) { causes_.close(time); }

  // Writes what has been joined. Call when all rings have been read, which puts it in order.
  void settle();
  // Writes the rest as unfinished.
  void finish(Ticks time);

  void serialize(auto& archive) {
    archive(open_, joined_, causes_, orphans_, new_orphans_, held_, last_own_ticket_, changes_,
            allocations_);
  }

 private:
  // Work whose launch or whose end is still to be read. It has no label until its launch is.
  struct OpenWork {
    void serialize(auto& archive) { archive(work, launched, fate); }

    Work work;
    Ticks launched = 0;
    enum class Fate : uint8_t { kUnknown, kCompleted, kWithdrawn } fate = Fate::kUnknown;
  };

  // Reports whose causes have not been read, with their names.
  using Orphans = std::vector<std::pair<Report, std::string>>;

  struct TimedChange {
    void serialize(auto& archive) { archive(time, change); }

    Ticks time;
    ring::MemoryRecord change;
  };

  void join(const Report& report, std::string_view text, const Causes::Cause& cause);
  void adopt_orphans();
  void release_held(Ticks until);
  void retire_if_whole(uint64_t ticket, OpenWork& open);
  void write(const Work& work);
  void count_memory(const TimedChange& timed);
  [[nodiscard]] const ring::MemoryRecord* allocation_at(uint64_t address) const;

  Destination& destination_;
  trace::DeviceTracks& tracks_;
  std::unordered_map<uint64_t, OpenWork> open_;  // by ticket
  std::vector<Work> joined_;

  Causes causes_;
  Orphans orphans_;
  Orphans new_orphans_;                           // since the last settling
  std::multimap<Ticks, Work> held_;               // by start
  uint64_t last_own_ticket_ = uint64_t{1} << 48;  // for unfinished reports; no process gets so far

  std::vector<TimedChange> changes_;
  std::unordered_map<uint64_t, ring::MemoryRecord> allocations_;  // by address
};

}  // namespace furrow::collector
