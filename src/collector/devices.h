// Joins each launch of one process to its completion, which another thread may report and which may
// be read first, and writes the work on its device's tracks.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "collector/causes.h"
#include "collector/thread_record.h"
#include "collector/tracks.h"

namespace furrow::collector {

class Devices {
 public:
  using Name = trace::ThreadWriter::Name;

  Devices(const trace::Origin& process, Destination& destination)
      : destination_(destination), tracks_(process, destination) {}

  Tracks& tracks() { return tracks_; }
  [[nodiscard]] size_t buffer_bytes() const { return tracks_.buffer_bytes(); }

  void launch(const ring::KernelRecord& kernel, const Name& name, ThreadRecord& thread, Ticks time);
  void launch(const ring::CopyRecord& copy, const Name& name, ThreadRecord& thread, Ticks time);
  void complete(const ring::CompletionRecord& completion, Ticks time);
  void withdraw(uint64_t ticket);
  // `name` is null if only the total is wanted.
  void change_memory(ring::MemoryRecord change, const Name* name, ThreadRecord& thread, Ticks time);

  // For work that is told of only afterwards. `name` is null if the user does not want it.
  void note_cause(const ring::CauseRecord& cause, ThreadRecord& thread, Ticks time);
  void report(const ring::KernelReportRecord& kernel, const Name* name, Ticks time);
  void report(const ring::CopyReportRecord& copy, const Name* name, Ticks time);
  void close_reports(Ticks time) { causes_.close(time); }

  // Writes what has been joined. Call when all rings have been read, which puts it in order.
  void settle();
  // Writes the rest as unfinished.
  void finish(Ticks time);

  // After a flush of the tracks. What is only a cache is left out.
  void serialize(auto& archive) {
    archive(tracks_, open_, joined_, causes_, orphans_, new_orphans_, held_, last_own_ticket_,
            changes_, allocations_, bytes_in_use_);
  }

 private:
  struct Sort {
    Domain domain;
    std::string_view op;
    std::string_view args;
    size_t correlation_at;  // in work, the thread follows it
  };
  using Args = std::array<uint64_t, 12>;

  static void keep_sort(auto& archive, const Sort*& sort) {
    const std::array sorts = {&kKernelSort, &kCopySort, &kMemorySort};
    auto at = static_cast<size_t>(std::ranges::find(sorts, sort) - sorts.begin());
    archive(at);
    sort = sorts.at(at);
  }

  struct Label {
    void serialize(auto& archive) {
      keep_sort(archive, sort);
      archive(text);
    }

    const Sort* sort = nullptr;
    std::string text;
    std::map<std::pair<uint32_t, Shape>, Name> names{};  // each writer needs its own
  };

  struct Work {
    void set_cause(uint64_t correlation, uint32_t tid) {
      args[label->sort->correlation_at] = correlation;
      args[label->sort->correlation_at + 1] = tid;
    }

    void serialize(auto& archive) { archive(label, track, args, launched, start, end, fate); }

    std::shared_ptr<Label> label;  // null until its launch is read
    trace::TrackId track;
    Args args{};
    Ticks launched = 0;
    Ticks start = 0;
    Ticks end = 0;
    enum class Fate : uint8_t { kUnknown, kCompleted, kWithdrawn } fate = Fate::kUnknown;
  };

  struct Report {
    void serialize(auto& archive) {
      keep_sort(archive, sort);
      archive(launch, run, args, time);
    }

    const Sort* sort;
    ring::LaunchRecord launch;
    ring::RunRecord run;
    Args args;
    Ticks time;
  };
  // Reports whose causes have not been read, with their names.
  using Orphans = std::vector<std::pair<Report, std::string>>;

  struct TimedChange {
    void serialize(auto& archive) { archive(time, change); }

    Ticks time;
    ring::MemoryRecord change;
  };

  static Args args_of(const ring::KernelRecord& kernel);
  static Args args_of(const ring::CopyRecord& copy);
  void add_launch(const Sort& sort, const ring::LaunchRecord& launch, const Args& args,
                  const Name& name, ThreadRecord& thread, Ticks time);
  void add_report(const Report& report, const Name* name);
  void join(const Report& report, std::string_view text, const Causes::Cause& cause);
  void adopt_orphans();
  void release_held(Ticks until);
  void settle_reports();
  void finish_reports();
  void retire_if_whole(uint64_t ticket, Work& work);
  const std::shared_ptr<Label>& label_for(const Sort& sort, std::string_view text,
                                          std::string_view annotation);
  Name& name_on(const trace::ThreadWriter& writer, Label& label, Shape shape = Shape::kRange);
  void write(Work& work);
  void count_memory(const TimedChange& timed);
  [[nodiscard]] const ring::MemoryRecord* allocation_at(uint64_t address) const;

  static const Sort kKernelSort;
  static const Sort kCopySort;
  static const Sort kMemorySort;

  Destination& destination_;
  Tracks tracks_;
  std::unordered_map<uint64_t, Work> open_;  // by ticket
  std::vector<Work> joined_;
  std::unordered_map<std::string, std::shared_ptr<Label>> labels_;
  size_t label_bytes_ = 0;
  std::string key_;

  Causes causes_;
  Orphans orphans_;
  Orphans new_orphans_;                           // since the last settling
  std::multimap<Ticks, Work> held_;               // by start
  uint64_t last_own_ticket_ = uint64_t{1} << 48;  // for unfinished reports; no process gets so far

  std::vector<TimedChange> changes_;
  std::unordered_map<uint64_t, ring::MemoryRecord> allocations_;  // by address
  std::map<int32_t, std::pair<Name, uint64_t>> bytes_in_use_;     // by device
};

}  // namespace furrow::collector
