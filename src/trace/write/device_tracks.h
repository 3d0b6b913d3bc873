// The queues of one process's devices. The trace holds them as it does threads. Work in one queue
// can overlap, so a queue has as many tracks, its lanes, as that takes.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>

#include "common/model/device.h"
#include "trace/write/track.h"

namespace furrow::trace {

class DeviceTracks {
 public:
  struct Label : StoredLabel {
    std::map<std::pair<uint32_t, Shape>, Track::Name> names{};  // each track needs its own
  };

  // A kernel or a copy, for a caller who learns of it piece by piece.
  struct Work {
    // From a KernelLaunch or a CopyLaunch, or from records whose members have the same names.
    static Work of_kernel(const auto& launch, const auto& kernel) {
      const auto& [grid, group] = std::tie(kernel.grid, kernel.workgroup);
      return {.queue = {TrackKind::kQueue, launch.device, launch.queue},
              .args = {0, 0, kernel.dispatch_id, kernel.kernel_id, grid[0], grid[1], grid[2],
                       group[0], group[1], group[2], kernel.private_bytes, kernel.group_bytes}};
    }
    static Work of_copy(const auto& launch, const auto& copy) {
      return {.is_copy = true,
              .queue = {TrackKind::kQueue, launch.device, launch.queue},
              .args = {copy.bytes, 0, 0, as_word(copy.source_device),
                       as_word(copy.destination_device)}};
    }

    // The call that launched it, and that call's thread.
    void set_cause(uint64_t correlation, uint32_t tid) {
      args[is_copy ? 1 : 0] = correlation;
      args[is_copy ? 2 : 1] = tid;
    }
    void serialize(auto& archive) { archive(label, is_copy, queue, args, start, end); }

    std::shared_ptr<Label> label{};  // see `set_label`
    bool is_copy = false;
    TrackId queue{};
    std::array<uint64_t, 12> args{};
    Ticks start = 0;
    Ticks end = 0;
  };

  DeviceTracks(Builder& builder, const Origin& process) : builder_(builder), process_(process) {}

  // Work should come in order of its start. `tid` launched it, inside the range `annotation`.
  void kernel(const KernelLaunch& launch, Ticks start, Ticks end, uint32_t tid,
              std::string_view annotation = "") {
    add(Work::of_kernel(launch, launch), launch, launch.symbol, start, end, tid, annotation);
  }
  void copy(const CopyLaunch& launch, Ticks start, Ticks end, uint32_t tid,
            std::string_view annotation = "") {
    add(Work::of_copy(launch, launch), launch, name_of(launch), start, end, tid, annotation);
  }
  // An allocation or a free is a range of the thread that asked for it. `name` is its action's.
  void change_memory(Track& thread, std::string_view name, const MemoryChange& change, Ticks start,
                     Ticks end);
  // Moves the counter of the bytes in use on a device.
  void count_memory(int32_t device, uint64_t more_bytes, Ticks time);

  // `name` is a kernel's symbol or a copy's name, and may have tags. `context` is more tags, as
  // from `launch_tags`.
  void set_label(Work& work, std::string_view name, std::string_view context);
  // An overlap of up to `slack` is taken for an error of the clock, and opens no lane.
  void write(const Work& work, Ticks slack = 0);
  // For work that had not ended by `time`. It may have been running since its start, or `id` is not
  // 0 and it never began.
  void write_unfinished(const Work& work, Ticks time, uint64_t id);

  void describe(const DeviceInfo& device);
  // The program's handle of a stream now stands for this queue.
  void describe_stream(const TrackId& queue, uint64_t stream);
  void note_stream(const TrackId& queue, uint64_t stream);
  // For a queue that is known by the runtime's own number, which may be 0, and perhaps by a name.
  void name_queue(const TrackId& queue, std::string name) { queues_[queue].name = std::move(name); }
  // Takes the name if the mark is one by which a program names a device or a stream.
  void note_mark(Operation marked, uint64_t handle, std::string_view text);

  void flush();
  [[nodiscard]] size_t buffer_bytes() const;
  void forget_written_names();

  // After a flush. What is only a cache is left out.
  void serialize(auto& archive) {
    std::map<TrackId, size_t> lane_counts;
    for (const auto& [id, queue] : queues_) lane_counts[id] = queue.lanes.size();
    archive(process_, devices_, given_names_, described_streams_, bytes_in_use_, lane_counts);
    for (const auto& [id, count] : lane_counts) {
      Queue& queue = queues_[id];
      archive(queue.streams, queue.former_names, queue.name);
      while (queue.lanes.size() < count) queue.lanes.emplace_back(builder_, process_, id);
      for (Track& lane : queue.lanes) archive(lane);
    }
  }

 private:
  enum class Named : uint8_t { kDeviceByHandle, kDeviceByOrdinal, kStream };

  struct Device {
    void serialize(auto& archive) { archive(ordinal, handle, name); }

    int32_t ordinal;
    uint64_t handle;
    std::string name;
  };

  struct Queue {
    std::deque<Track> lanes;
    std::set<uint64_t> streams;
    std::set<std::string> former_names;  // of streams whose handles now stand for others
    std::string name;                    // in the place of all those
  };

  static uint64_t as_word(int32_t number) { return static_cast<uint64_t>(int64_t{number}); }

  void add(Work work, const Launch& launch, std::string_view name, Ticks start, Ticks end,
           uint32_t tid, std::string_view annotation);
  // One that is free from `start` on. If too much overlaps, it is the first, and busy.
  Track& lane_for(const TrackId& queue, Ticks start);
  const std::shared_ptr<Label>& label_for(Domain domain, std::string_view name,
                                          std::string_view context);
  Track::Name& name_on(const Track& track, Label& label, Shape shape = Shape::kRange);

  [[nodiscard]] const std::string* given_name(Named what, uint64_t handle) const;
  [[nodiscard]] std::string device_name(int32_t number) const;
  [[nodiscard]] std::string queue_name(const TrackId& id, const Queue& queue) const;

  Builder& builder_;
  Origin process_;
  std::map<int32_t, Device> devices_;
  std::map<std::pair<Named, uint64_t>, std::string> given_names_;
  std::map<TrackId, Queue> queues_;
  std::map<uint64_t, TrackId> described_streams_;  // by handle
  std::map<int32_t, uint64_t> bytes_in_use_;       // by device
  std::unordered_map<std::string, std::shared_ptr<Label>> labels_;
  size_t label_bytes_ = 0;
  std::string key_;
};

}  // namespace furrow::trace
