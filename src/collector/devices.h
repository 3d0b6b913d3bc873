// Joins each launch of one process to its completion, which another thread may report and which may
// be read first, and writes the work on its device's tracks.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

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

  // Writes what has been joined. Call when all rings have been read, which puts it in order.
  void settle();
  // Writes the rest as unfinished.
  void finish(Ticks time);

 private:
  struct Sort {
    Domain domain;
    std::string_view op;
    std::string_view args;
  };

  struct Label {
    const Sort* sort;
    std::string text;
    std::map<std::pair<uint32_t, Shape>, Name> names{};  // each writer needs its own
  };

  struct Work {
    std::shared_ptr<Label> label;  // null until its launch is read
    trace::TrackId track;
    std::array<uint64_t, 12> args{};
    Ticks launched = 0;
    Ticks start = 0;
    Ticks end = 0;
    enum class Fate : uint8_t { kUnknown, kCompleted, kWithdrawn } fate = Fate::kUnknown;
  };

  struct TimedChange {
    Ticks time;
    ring::MemoryRecord change;
  };

  Work& add_launch(const Sort& sort, const ring::LaunchRecord& launch, const Name& name,
                   ThreadRecord& thread, Ticks time);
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

  std::vector<TimedChange> changes_;
  std::unordered_map<uint64_t, ring::MemoryRecord> allocations_;  // by address
  std::map<int32_t, std::pair<Name, uint64_t>> bytes_in_use_;     // by device
};

}  // namespace furrow::collector
