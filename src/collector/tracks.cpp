#include "collector/tracks.h"

#include <fmt/format.h>

#include <cstring>

namespace furrow::collector {

void Tracks::describe(const ring::DescriptionRecord& device) { devices_[device.number] = device; }

// Each device has a stream 0. Any other handle comes again only once its stream is gone.
void Tracks::describe(const ring::StreamRecord& stream) {
  const trace::TrackId id{trace::TrackKind::kQueue, static_cast<int32_t>(stream.device),
                          stream.queue};
  const auto [described, is_new] = described_streams_.try_emplace(stream.stream, id);
  if (!is_new && stream.stream != 0) {
    Track& former = tracks_[std::exchange(described->second, id)];
    former.streams.erase(stream.stream);
    if (auto name = given_names_.extract({Named::kStream, stream.stream}))
      former.former_names.insert(std::move(name.mapped()));
  }
  note_stream(id, stream.stream);
}

void Tracks::note_mark(Operation marked, uint64_t handle, std::string_view text) {
  constexpr size_t kMostNames = 1 << 16;
  constexpr std::array kNamers = {
      std::pair(operation("roctxNameHsaAgent"), Named::kDeviceByHandle),
      std::pair(operation("roctxNameHipDevice"), Named::kDeviceByOrdinal),
      std::pair(operation("roctxNameHipStream"), Named::kStream),
      std::pair(operation("nvtxNameCuDevice"), Named::kDeviceByOrdinal),
      std::pair(operation("nvtxNameCudaDevice"), Named::kDeviceByOrdinal),
      std::pair(operation("nvtxNameClDevice"), Named::kDeviceByHandle),
      std::pair(operation("nvtxNameCuStream"), Named::kStream),
      std::pair(operation("nvtxNameCudaStream"), Named::kStream),
      std::pair(operation("nvtxNameClCommandQueue"), Named::kStream),
  };
  for (const auto& [namer, what] : kNamers) {
    if (namer != marked) continue;
    if (given_names_.size() == kMostNames) given_names_.erase(std::prev(given_names_.end()));
    given_names_[{what, handle}] = text.substr(0, text.find('\0'));
  }
}

void Tracks::note_stream(const trace::TrackId& track, uint64_t stream) {
  constexpr size_t kMostStreams = 16;
  std::set<uint64_t>& streams = tracks_[track].streams;
  if (streams.size() < kMostStreams) streams.insert(stream);
}

Tracks::Lane& Tracks::lane_for(const trace::TrackId& track, Ticks start) {
  constexpr size_t kMostLanes = 32;
  std::deque<Lane>& lanes = tracks_[track].lanes;
  for (Lane& lane : lanes) {
    if (lane.busy_until <= start) return lane;
  }
  if (lanes.size() == kMostLanes) return lanes.front();
  trace::Origin origin = process_;
  origin.thread = ++destination_.threads_seen;
  origin.tid = trace::kFirstTrackTid + origin.thread;
  return lanes.emplace_back(destination_.stream, origin);
}

const std::string* Tracks::given_name(Named what, uint64_t handle) const {
  const auto found = given_names_.find({what, handle});
  return found == given_names_.end() ? nullptr : &found->second;
}

std::string Tracks::device_name(int32_t number) const {
  if (number == kHost) return "host";
  const auto found = devices_.find(number);
  if (found == devices_.end()) {
    const std::string* name = given_name(Named::kDeviceByOrdinal, static_cast<uint64_t>(number));
    return name != nullptr ? *name : fmt::format("device {}", number);
  }
  const ring::DescriptionRecord& device = found->second;
  for (const std::string* name :
       {given_name(Named::kDeviceByOrdinal, static_cast<uint64_t>(device.ordinal)),
        given_name(Named::kDeviceByHandle, device.handle)}) {
    if (name != nullptr) return *name;
  }
  return fmt::format(
      "device {} ({})", number,
      std::string_view(device.name.data(), strnlen(device.name.data(), device.name.size())));
}

// A runtime may run several of the program's streams in one queue.
std::string Tracks::queue_name(const trace::TrackId& id, const Track& track) const {
  if (id.kind == trace::TrackKind::kMemory) return "memory";
  if (id.queue == 0) return "copies";
  std::set<std::string> names = track.former_names;
  for (const uint64_t stream : track.streams) {
    if (const std::string* name = given_name(Named::kStream, stream)) names.insert(*name);
  }
  return fmt::format("queue {}{}{}", id.queue, names.empty() ? "" : ", ", fmt::join(names, ", "));
}

void Tracks::flush() {
  for (auto& [id, track] : tracks_) {
    if (track.lanes.empty()) continue;
    const std::string base = device_name(id.device) + ": " + queue_name(id, track);
    size_t number = 0;
    for (Lane& lane : track.lanes) {
      const std::string name = ++number == 1 ? base : fmt::format("{} (lane {})", base, number);
      if (name != lane.name) destination_.stream.thread(lane.writer.origin(), lane.name = name, id);
      lane.writer.flush_and_shrink();
    }
  }
}

void Tracks::forget_written_names() {
  for (auto& [id, track] : tracks_) {
    for (Lane& lane : track.lanes) lane.name.clear();
  }
}

size_t Tracks::buffer_bytes() const {
  size_t bytes = 0;
  for (const auto& [id, track] : tracks_) {
    for (const Lane& lane : track.lanes) bytes += lane.writer.buffer_bytes();
  }
  return bytes;
}

}  // namespace furrow::collector
