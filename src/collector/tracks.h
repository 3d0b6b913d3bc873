// The queues of one process's devices, which the trace holds as it does threads.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>

#include "collector/destination.h"
#include "ring/device_records.h"

namespace furrow::collector {

class Tracks {
 public:
  struct Lane {
    Lane(trace::StreamWriter& stream, const trace::Origin& origin) : writer(stream, origin) {}

    trace::ThreadWriter writer;
    std::string name;  // as it was last written
    Ticks busy_until = 0;
  };

  Tracks(const trace::Origin& process, Destination& destination)
      : process_(process), destination_(destination) {}

  void describe(const ring::DescriptionRecord& device);
  void describe(const ring::StreamRecord& stream);
  // Takes the name if the mark is one by which a program names a device or a stream.
  void note_mark(Operation operation, uint64_t handle, std::string_view text);
  void note_stream(const trace::TrackId& track, uint64_t stream);

  // One that is free from then on, since work in one queue can overlap. If too much does, it is the
  // first, and busy.
  Lane& lane_for(const trace::TrackId& track, Ticks start);

  void flush();
  [[nodiscard]] size_t buffer_bytes() const;

  void forget_written_names();

  // After a flush.
  void serialize(auto& archive) {
    std::map<trace::TrackId, size_t> lane_counts;
    for (const auto& [id, track] : tracks_) lane_counts[id] = track.lanes.size();
    archive(process_, devices_, given_names_, described_streams_, lane_counts);
    for (const auto& [id, count] : lane_counts) {
      Track& track = tracks_[id];
      archive(track.streams, track.former_names);
      while (track.lanes.size() < count) track.lanes.emplace_back(destination_.stream, process_);
      for (Lane& lane : track.lanes) archive(lane.writer, lane.name, lane.busy_until);
    }
  }

 private:
  enum class Named : uint8_t { kDeviceByHandle, kDeviceByOrdinal, kStream };

  struct Track {
    std::deque<Lane> lanes;
    std::set<uint64_t> streams;
    std::set<std::string> former_names;  // of streams whose handles now stand for others
  };

  [[nodiscard]] const std::string* given_name(Named what, uint64_t handle) const;
  [[nodiscard]] std::string device_name(int32_t number) const;
  [[nodiscard]] std::string queue_name(const trace::TrackId& id, const Track& track) const;

  trace::Origin process_;
  Destination& destination_;
  std::map<int32_t, ring::DescriptionRecord> devices_;
  std::map<std::pair<Named, uint64_t>, std::string> given_names_;
  std::map<trace::TrackId, Track> tracks_;
  std::map<uint64_t, trace::TrackId> described_streams_;  // by handle
};

}  // namespace furrow::collector
