#include "trace/write/device_tracks.h"

#include <fmt/format.h>

#include "trace/write/builder.h"

namespace furrow::trace {

void DeviceTracks::describe(const DeviceInfo& device) {
  devices_[device.number] = {device.ordinal, device.handle, std::string(device.name)};
}

// Each device has a stream 0. Any other handle comes again only once its stream is gone.
void DeviceTracks::describe_stream(const TrackId& queue, uint64_t stream) {
  const auto [described, is_new] = described_streams_.try_emplace(stream, queue);
  if (!is_new && stream != 0) {
    Queue& former = queues_[std::exchange(described->second, queue)];
    former.streams.erase(stream);
    if (auto name = given_names_.extract({Named::kStream, stream}))
      former.former_names.insert(std::move(name.mapped()));
  }
  note_stream(queue, stream);
}

void DeviceTracks::note_mark(Operation marked, uint64_t handle, std::string_view text) {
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

void DeviceTracks::note_stream(const TrackId& queue, uint64_t stream) {
  constexpr size_t kMostStreams = 16;
  std::set<uint64_t>& streams = queues_[queue].streams;
  if (streams.size() < kMostStreams) streams.insert(stream);
}

Track& DeviceTracks::lane_for(const TrackId& queue, Ticks start) {
  constexpr size_t kMostLanes = 32;
  std::deque<Track>& lanes = queues_[queue].lanes;
  for (Track& lane : lanes) {
    if (lane.last() <= start) return lane;
  }
  return lanes.size() == kMostLanes ? lanes.front() : lanes.emplace_back(builder_, process_, queue);
}

const std::string* DeviceTracks::given_name(Named what, uint64_t handle) const {
  const auto found = given_names_.find({what, handle});
  return found == given_names_.end() ? nullptr : &found->second;
}

std::string DeviceTracks::device_name(int32_t number) const {
  if (number == kHost) return "host";
  const auto found = devices_.find(number);
  if (found == devices_.end()) {
    const std::string* name = given_name(Named::kDeviceByOrdinal, static_cast<uint64_t>(number));
    return name != nullptr ? *name : fmt::format("device {}", number);
  }
  const Device& device = found->second;
  for (const std::string* name :
       {given_name(Named::kDeviceByOrdinal, static_cast<uint64_t>(device.ordinal)),
        given_name(Named::kDeviceByHandle, device.handle)}) {
    if (name != nullptr) return *name;
  }
  return fmt::format("device {} ({})", number, device.name);
}

// A runtime may run several of the program's streams in one queue.
std::string DeviceTracks::queue_name(const TrackId& id, const Queue& queue) const {
  if (id.kind == TrackKind::kMemory) return "memory";
  if (!queue.name.empty()) return queue.name;
  if (id.queue == 0) return "copies";
  std::set<std::string> names = queue.former_names;
  for (const uint64_t stream : queue.streams) {
    if (const std::string* name = given_name(Named::kStream, stream)) names.insert(*name);
  }
  return fmt::format("queue {}{}{}", id.queue, names.empty() ? "" : ", ", fmt::join(names, ", "));
}

void DeviceTracks::flush() {
  for (auto& [id, queue] : queues_) {
    if (queue.lanes.empty()) continue;
    const std::string base = device_name(id.device) + ": " + queue_name(id, queue);
    size_t number = 0;
    for (Track& lane : queue.lanes) {
      lane.set_name(++number == 1 ? base : fmt::format("{} (lane {})", base, number));
      lane.flush();
    }
  }
}

void DeviceTracks::forget_written_names() {
  for (auto& [id, queue] : queues_) std::ranges::for_each(queue.lanes, &Track::forget_written_name);
}

size_t DeviceTracks::buffer_bytes() const {
  size_t bytes = 0;
  for (const auto& [id, queue] : queues_) {
    for (const Track& lane : queue.lanes) bytes += lane.buffer_bytes();
  }
  return bytes;
}

}  // namespace furrow::trace
